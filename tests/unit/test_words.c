/* Cutting text short without splitting a character. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/words.h"

static void a_prefix_holds_whole_characters(void **state)
{
    (void)state;
    static const int lengths[] = {0, 1, 3, 6, 10, 10};
    for (size_t most = 0; most < COUNT_OF(lengths); most++)
        assert_int_equal(utf8_prefix_length("aé€😀", most), lengths[most]);
}

static void bytes_that_are_not_utf8_cannot_make_a_prefix_endless(void **state)
{
    (void)state;
    assert_int_equal(utf8_prefix_length("\x80\x80\x80\x80\x80\x80\x80\x80\x80", 2), 8);
    assert_int_equal(utf8_prefix_length("\xE2", 2), 1);
}

static void only_text_that_was_cut_ends_in_dots(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_string_equal(words_shortened(&arena, "été", 3), "été");
    assert_string_equal(words_shortened(&arena, "été", 2), "ét...");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefix_holds_whole_characters),
        cmocka_unit_test(bytes_that_are_not_utf8_cannot_make_a_prefix_endless),
        cmocka_unit_test(only_text_that_was_cut_ends_in_dots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Which differences between outputs count, and how each is described. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/fix/same_output.h"

static struct arena arena;

/* Compares an output with the samples that follow it. */
#define DIFFERENCE(output, ...)                                                                    \
    difference(output, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static const char *difference(const char *output, const char *const *samples, size_t count)
{
    arena_reset(&arena);
    const char *clause = output_difference(&arena, samples, count, output);
    return clause ? clause : "none";
}

static void steady_output_must_match_exactly(void **state)
{
    (void)state;
    assert_string_equal(DIFFERENCE("a\nb\n", "a\nb\n", "a\nb\n"), "none");
    assert_string_equal(DIFFERENCE("", ""), "none");
    assert_string_equal(DIFFERENCE("a\n", "a\nb\n"), "the line \"b\" is missing");
    assert_string_equal(DIFFERENCE("4 rows", "3 rows", "3 rows"), "the line \"3 rows\" is missing");
    assert_string_equal(DIFFERENCE("b\na\n", "a\nb\n"), "line 1 is \"b\", not \"a\"");
    assert_string_equal(DIFFERENCE("a\nb", "a"), "it has more lines");
    assert_string_equal(DIFFERENCE("a", "a\na"), "it has fewer lines");
}

/* The example above output_difference. */
static void only_the_steady_words_of_a_varying_line_count(void **state)
{
    (void)state;
    const char *first = "ready\ntook 12 ms", *second = "ready\ntook 15 ms";
    assert_string_equal(DIFFERENCE("ready\ntook 9 ms", first, second), "none");
    assert_string_equal(DIFFERENCE("ready\nfailed 9 ms", first, second),
                        "line 2 is \"failed 9 ms\", not \"took 12 ms\"");
    assert_string_equal(DIFFERENCE("ready\ntook 9 ms again", first, second),
                        "line 2 is \"took 9 ms again\", not \"took 12 ms\"");
    assert_string_equal(DIFFERENCE("took 9 ms", first, second), "the line \"ready\" is missing");
}

static void a_number_that_repeated_in_a_varying_line_may_change(void **state)
{
    (void)state;
    assert_string_equal(DIFFERENCE("at 10:01 pid 9", "at 10:00 pid 7", "at 10:00 pid 8"), "none");
}

static void a_line_whose_length_varies_may_be_anything(void **state)
{
    (void)state;
    assert_string_equal(DIFFERENCE("other", "one word", "three more words"), "none");
}

static void samples_of_unlike_lengths_require_only_their_common_lines(void **state)
{
    (void)state;
    const char *first = "start\ndone", *second = "start\nretry\ndone";
    assert_string_equal(DIFFERENCE("done\nnew\nstart", first, second), "none");
    assert_string_equal(DIFFERENCE("start\nretry", first, second), "the line \"done\" is missing");
}

static void line_numbers_count_except_in_python_files(void **state)
{
    (void)state;
    assert_string_equal(DIFFERENCE("a.py:12: Warning", "a.py:9: Warning"), "none");
    assert_string_equal(DIFFERENCE("File \"a.py\", line 12", "File \"a.py\", line 9"), "none");
    assert_string_equal(DIFFERENCE("a.txt:12", "a.txt:9"), "the line \"a.txt:9\" is missing");
}

#define TEN(text) text text text text text text text text text text

static void a_long_line_is_quoted_up_to_a_whole_character(void **state)
{
    (void)state;
    assert_string_equal(DIFFERENCE("", TEN(TEN("€"))),
                        "the line \"" TEN("€€€€€€€€") "...\" is missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_output_must_match_exactly),
        cmocka_unit_test(only_the_steady_words_of_a_varying_line_count),
        cmocka_unit_test(a_number_that_repeated_in_a_varying_line_may_change),
        cmocka_unit_test(a_line_whose_length_varies_may_be_anything),
        cmocka_unit_test(samples_of_unlike_lengths_require_only_their_common_lines),
        cmocka_unit_test(line_numbers_count_except_in_python_files),
        cmocka_unit_test(a_long_line_is_quoted_up_to_a_whole_character),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}

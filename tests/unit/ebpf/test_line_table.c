/* The tables and lines are what CPython gives for one program with a long gap and a loop. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/memory.h"
#include "ebpf/python/line_table.h"

/* The start of a table gives the right line or none. */
static void check(struct line_table table, const int *lines, uint32_t count)
{
    for (uint32_t unit = 0; unit < count; unit++)
        assert_int_equal(line_table_find(table, unit), lines[unit]);
    assert_int_equal(line_table_find(table, count), 0);
    while (table.length-- > 0)
        for (uint32_t unit = 0; unit < count; unit++) {
            int line = line_table_find(table, unit);
            assert_true(line == 0 || line == lines[unit]);
        }
}

static void the_pairs_of_3_10(void **state)
{
    (void)state;
    const uint8_t bytes[] = "\x04\x00\x04\x01\x00\x7f\x04\x4a\x02\x01\x02\x01\x04\xff\x0c\xff";
    const int lines[] = {1, 1, 2, 2, 203, 203, 204, 205, 204, 204, 203, 203, 203, 203, 203, 203};
    check((struct line_table){bytes, sizeof bytes - 1, 1, true}, lines, COUNT_OF(lines));
}

static void the_entries_of_later_versions(void **state)
{
    (void)state;
    const uint8_t bytes[] =
        "\xf0\x03\x01\x01\x01\xd8\x04\x05\x80\x01\xd8\x04\x05\x80\x01\xf1\x52\x06\x00"
        "\x07\x08\xd9\x08\x09\xd8\x08\x09\xf3\x03\x01\x09\x0b\x80\x41\xf4\x03\x00\x07\x08";
    const int lines[] = {0,   1,   1,   2,   2,   203, 203, 204, 204, 205,
                         204, 204, 204, 204, 204, 203, 203, 203, 203, 203};
    check((struct line_table){bytes, sizeof bytes - 1, 1, false}, lines, COUNT_OF(lines));
}

static void code_without_a_line_leaves_the_count_alone(void **state)
{
    (void)state;
    const int lines[] = {0, 8};
    check((struct line_table){(const uint8_t *)"\x02\x80\x02\x01", 4, 7, true}, lines, 2);
    check((struct line_table){(const uint8_t *)"\xf8\xe8\x02", 3, 7, false}, lines, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pairs_of_3_10),
        cmocka_unit_test(the_entries_of_later_versions),
        cmocka_unit_test(code_without_a_line_leaves_the_count_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

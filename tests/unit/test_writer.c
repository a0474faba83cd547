/* The writer's hand-made spelling of strings and numbers, against printf's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "trace/write/writer.h"

static void assert_spelled(struct text text, const char *expected)
{
    static char spelled[TEXT_MOST_SPELLED_BYTES + 1];
    *text_spell(spelled, text) = '\0';
    assert_string_equal(spelled, expected);
}

static void special_byte_is_found_at_every_place_of_every_length(void **state)
{
    (void)state;
    static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    static const char *const spellings[][2] = {
        {"\"", "\\\""}, {"\\", "\\\\"}, {"\n", "\\u000a"}, {"\xff", "\\\\udcff"}, {"~", "~"},
    };
    for (size_t kind = 0; kind < sizeof spellings / sizeof *spellings; kind++) {
        for (int length = 1; length < (int)sizeof plain; length++) {
            for (int place = 0; place < length; place++) {
                char given[128], expected[128];
                int after = length - place - 1;
                sprintf(given, "%.*s%s%.*s", place, plain, spellings[kind][0], after, plain);
                sprintf(expected, "%.*s%s%.*s", place, plain, spellings[kind][1], after, plain);
                assert_spelled(text_from_string(given), expected);
            }
        }
    }
}

static void each_layout_becomes_utf8(void **state)
{
    (void)state;
    assert_spelled(TEXT(""), "");
    assert_spelled((struct text){"caf\xe9", 4, TEXT_LATIN1}, "café");
    assert_spelled((struct text){(uint16_t[]){0x6a21, 0, 0xd800}, 3, TEXT_UCS2},
                   "模\\\\x00\\\\ud800");
    assert_spelled((struct text){(uint32_t[]){0x1f40d}, 1, TEXT_UCS4}, "🐍");
}

static void numbers_of_every_width_are_exact(void **state)
{
    (void)state;
    static struct writer writer;
    for (int64_t power = 1; power <= INT64_MAX / 10; power *= 10) {
        for (int64_t value = power * 10 - 1; value <= power * 10 + 1; value++) {
            writer.cursor = writer.buffer;
            writer_metadata(&writer, METADATA_NOTE, &(struct track_clock){.id = (uint32_t)value},
                            value);
            writer_integer(&writer, KEY_COUNT, -value);
            writer_list(&writer, KEY_ARGV);
            writer_list_done(&writer);
            writer_done(&writer);
            *writer.cursor = '\0';
            char expected[256];
            sprintf(expected,
                    ",{\"ph\":\"M\",\"name\":\"importtrace_note\",\"ts\":%" PRId64
                    ".%03d,\"pid\":0,\"tid\":%u,"
                    "\"args\":{\"count\":%" PRId64 ",\"argv\":[]}}\n",
                    value / 1000, (int)(value % 1000), (uint32_t)value, -value);
            assert_string_equal(writer.buffer, expected);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(special_byte_is_found_at_every_place_of_every_length),
        cmocka_unit_test(each_layout_becomes_utf8),
        cmocka_unit_test(numbers_of_every_width_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Args come back as they were packed. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "trace/read/builder.h"

static void numbers_keep_their_value_at_any_width(void **state)
{
    (void)state;
    static const double numbers[] = {0, 1, -1, 0.5, 4294967295.0, 4294967296.0, 1e300};
    struct builder builder;
    builder_start(&builder);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        builder_set(&builder, (struct arg){KEY_CPU_US, ARG_NUMBER, .number = numbers[i]});
        builder_text(&builder, KEY_FILE, "a.py");
        const struct args *args = builder_take_args(&builder);
        assert_true(arg_find(args, KEY_CPU_US)->number == numbers[i]);
        assert_string_equal(arg_text(args, KEY_FILE), "a.py");
    }
    trace_free(builder_finish(&builder));
}

static void a_key_of_another_type_reads_as_absent(void **state)
{
    (void)state;
    struct builder builder;
    builder_start(&builder);
    builder_text(&builder, KEY_LINE, "three");
    builder_set(&builder, (struct arg){KEY_FILE, ARG_NUMBER, .number = 1});
    builder_set(&builder, (struct arg){KEY_GUARDED, ARG_FLAG, .flag = false});
    const struct args *args = builder_take_args(&builder);
    assert_int_equal(arg_number(args, KEY_LINE), 0);
    assert_null(arg_text(args, KEY_FILE));
    assert_int_equal(arg_list(args, KEY_FILE)->count, 0);
    assert_false(arg_flag(args, KEY_FILE));
    assert_non_null(arg_find(args, KEY_GUARDED));
    assert_null(arg_find(args, KEY_RESULT));
    assert_int_equal(args_count(args), 3);
    assert_int_equal(args_at(args, 1).key, KEY_FILE);
    trace_free(builder_finish(&builder));
}

static void a_copy_has_its_own_lists(void **state)
{
    (void)state;
    struct builder builder;
    builder_start(&builder);
    struct arena *arena = &builder.trace->arena;
    struct string_list *list = arena_bytes(arena, sizeof *list + sizeof *list->items);
    list->count = 1;
    list->items[0] = builder_intern(&builder, "name");
    builder_set(&builder, (struct arg){KEY_FROMLIST, ARG_LIST, .list = list});
    const struct args *copy = args_copy(arena, builder_take_args(&builder));
    list->count = 0;
    assert_true(string_list_has(arg_list(copy, KEY_FROMLIST), "name"));
    trace_free(builder_finish(&builder));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_keep_their_value_at_any_width),
        cmocka_unit_test(a_key_of_another_type_reads_as_absent),
        cmocka_unit_test(a_copy_has_its_own_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

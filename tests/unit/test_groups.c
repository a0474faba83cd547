/* Which processes are alike, and which of them stands for the rest. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "analysis/profile.h"
#include "tests/unit/sample_trace.h"

enum {
    MOST_WORDS = 8
};

struct row {
    int64_t pid, parent;
    const char *command[MOST_WORDS]; /* after "python". None for a fork */
    const char *modules[MOST_WORDS]; /* the first takes all the time */
    int64_t ms;
    const char *end;
};

static void add_row(struct sample *sample, const struct row *row)
{
    struct builder *builder = &sample->builder;
    if (!builder->trace)
        builder_start(builder);
    struct string_list *argv = arena_array(&builder->trace->arena, 1,
                                           sizeof *argv + (MOST_WORDS + 1) * sizeof *argv->items);
    argv->items[argv->count++] = builder_intern(builder, "python");
    for (const char *const *word = row->command; *word; word++)
        argv->items[argv->count++] = builder_intern(builder, *word);
    builder_set(builder, (struct arg){KEY_ARGV, ARG_LIST, .list = argv});
    sample_number(sample, KEY_PARENT_PID, row->parent);
    if (!row->command[0])
        sample_flag(sample, KEY_FORKED);
    sample_process(sample, row->pid);
    sample->process->end_reason = row->end;
    for (int i = 0; row->modules[i]; i++)
        sample_load(sample, row->modules[i], i + 1, i ? 0 : row->ms * MS);
}

/* `groups` has a letter for each process, which is a capital for the median of its group. */
static void assert_groups(const struct row *rows, const char *groups, int64_t total_ms)
{
    struct sample sample = {0};
    for (size_t i = 0; groups[i]; i++)
        add_row(&sample, &rows[i]);
    struct trace *trace = sample_finish(&sample);
    struct profile profile;
    profile_build(&profile, trace, NULL);
    char found[MOST_WORDS + 1] = {0};
    for (size_t i = 0; i < trace->process_count; i++) {
        size_t number = 0;
        while (profile.groups.items[number] != profile.groups.of_process[i])
            number++;
        found[i] = (char)((profile_counts(&profile, trace->processes[i]) ? 'A' : 'a') + number);
    }
    assert_string_equal(found, groups);
    assert_int_equal(profile.total_ns, total_ms * MS);
    profile_free(&profile);
    trace_free(trace);
}

/* The example above groups_find. */
static void a_server_that_ran_twice_counts_once(void **state)
{
    (void)state;
    const struct row rows[] = {
        {10, 0, {"serve.py"}, {"app"}, 100, END_EXIT},
        {11, 10, {0}, {"views"}, 30, END_EXIT},
        {12, 10, {0}, {"views"}, 20, END_EXIT},
        {13, 10, {"-m", "compileall"}, {"struct"}, 5, END_EXIT},
        {20, 0, {"serve.py", "--verbose"}, {"app", "logging"}, 110, END_EXIT},
        {21, 20, {0}, {"views"}, 10, END_EXIT}};
    assert_groups(rows, "AbBCab", 125);
}

static void a_program_is_its_script_or_module_whatever_the_options(void **state)
{
    (void)state;
    const struct row rows[] = {
        {1, 0, {"a.py"}, {"x"}, 1, END_EXIT},
        {2, 0, {"-X", "dev", "-Wignore", "./a.py", "-m", "b"}, {"x"}, 2, END_EXIT},
        {3, 0, {"-m", "b"}, {"x"}, 10, END_EXIT},
        {4, 0, {"-Im", "b", "a.py"}, {"x"}, 20, END_EXIT},
        {5, 0, {"-mb"}, {"x"}, 30, END_EXIT},
        {6, 0, {"other/a.py"}, {"x"}, 100, END_EXIT}};
    assert_groups(rows, "AabBbC", 121);
}

static void a_program_that_starts_or_becomes_itself_pays_again(void **state)
{
    (void)state;
    const struct row rows[] = {{1, 0, {"a.py"}, {"x"}, 1, END_EXEC},
                               {1, 0, {"a.py"}, {"x"}, 2, END_EXIT},
                               {2, 1, {"a.py"}, {"x"}, 4, END_EXIT}};
    assert_groups(rows, "ABC", 7);
}

static void forks_with_different_jobs_add_up(void **state)
{
    (void)state;
    const struct row rows[] = {{1, 0, {"a.py"}, {"x"}, 1, END_EXIT},
                               {2, 1, {0}, {"web"}, 10, END_EXIT},
                               {3, 1, {0}, {"mail"}, 100, END_EXIT},
                               {4, 1, {0}, {"web", "pdf", "fonts"}, 20, END_EXIT}};
    assert_groups(rows, "ABCb", 111);
}

static void an_idle_worker_does_not_stand_for_a_busy_one(void **state)
{
    (void)state;
    const struct row rows[] = {{1, 0, {"a.py"}, {"x"}, 1, END_EXIT},
                               {2, 1, {0}, {0}, 0, END_EXIT},
                               {3, 1, {0}, {"views"}, 100, END_EXIT},
                               {4, 1, {0}, {0}, 0, END_EXIT}};
    assert_groups(rows, "ABCb", 101);
}

static void unnamed_programs_are_told_apart_by_their_modules(void **state)
{
    (void)state;
    const struct row rows[] = {{1, 0, {"-c", "…"}, {"x"}, 1, END_EXIT},
                               {2, 0, {"-c", "…"}, {"x", "y"}, 10, END_EXIT},
                               {3, 0, {"-c", "…"}, {"x", "y"}, 20, END_EXIT}};
    assert_groups(rows, "ABb", 11);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_server_that_ran_twice_counts_once),
        cmocka_unit_test(a_program_is_its_script_or_module_whatever_the_options),
        cmocka_unit_test(a_program_that_starts_or_becomes_itself_pays_again),
        cmocka_unit_test(forks_with_different_jobs_add_up),
        cmocka_unit_test(an_idle_worker_does_not_stand_for_a_busy_one),
        cmocka_unit_test(unnamed_programs_are_told_apart_by_their_modules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

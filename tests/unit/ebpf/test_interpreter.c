/* Where the probes go in a stripped file whose code is known: see tests/fuzz/ebpf/tiny_python.c. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "ebpf/python/interpreter.h"

static char file[16384];
static size_t file_size;
static struct interpreter python;

static int read_seed(const char *path)
{
    FILE *stream = fopen(path, "r");
    if (!stream)
        return -1;
    file_size = fread(file, 1, sizeof file, stream);
    return fclose(stream);
}

static int read_file(void **state)
{
    (void)state;
    return read_seed("tests/fuzz/seeds/elf/tiny-python");
}

static enum support examine(size_t size)
{
    elf_version(EV_CURRENT);
    interpreter_examine(&python, elf_memory(file, size));
    return python.verdict;
}

static void replace(const char *old, const char *new)
{
    char *at = memmem(file, file_size, old, strlen(old));
    assert_non_null(at);
    memcpy(at, new, strlen(old)); // NOLINT(bugprone-not-null-terminated-result)
}

static void assert_site(enum probe_group group, size_t index, int point, const char *code)
{
    assert_int_equal(python.groups[group].points[index], point);
    assert_memory_equal(file + python.groups[group].offsets[index], code, strlen(code));
}

static void it_describes_itself(void **state)
{
    (void)state;
    assert_int_equal(examine(file_size), VERDICT_SUPPORTED);
    assert_string_equal(python.version, "3.12.4rc2");
    assert_memory_equal(python.stdlib_modules, "__future__\0os\0zoneinfo\0", 24);
}

static void probes_go_on_whole_instructions(void **state)
{
    (void)state;
    examine(file_size);
    assert_int_equal(python.groups[GROUP_HITS].count, 3);
    assert_site(GROUP_HITS, 0, POINT_IMPORT_RETURN | COOKIE_STEPPED, "\xc3\x5b\xc3");
    assert_site(GROUP_HITS, 1, POINT_IMPORT_RETURN | COOKIE_STEPPED, "\xc3\x48");
    assert_site(GROUP_HITS, 2, POINT_IMPORT, "\x53\x89\xc3");
    assert_int_equal(python.groups[GROUP_SEARCHES].count, 2);
    assert_site(GROUP_SEARCHES, 0, POINT_LOCK, "\xe8");
    assert_site(GROUP_SEARCHES, 1, POINT_UNLOCK | COOKIE_STEPPED, "\x31\xc0");
}

static void probes_go_on_aarch64s_returns_and_tail_calls(void **state)
{
    (void)state;
    assert_int_equal(read_seed("tests/fuzz/seeds/elf/tiny-python-aarch64"), 0);
    assert_int_equal(examine(file_size), VERDICT_SUPPORTED);
    assert_int_equal(python.groups[GROUP_HITS].count, 3);
    assert_site(GROUP_HITS, 0, POINT_IMPORT_RETURN, "\xc0\x03\x5f\xd6");
    assert_site(GROUP_HITS, 1, POINT_IMPORT_RETURN, "\xc0\x03\x5f\xd6");
    assert_site(GROUP_HITS, 2, POINT_IMPORT | COOKIE_STEPPED, "\xfd\x7b\xbf\xa9");
    assert_int_equal(python.groups[GROUP_SEARCHES].points[0], POINT_LOCK);
    assert_site(GROUP_SEARCHES, 1, POINT_UNLOCK | COOKIE_STEPPED, "\x3f\x23\x03\xd5");
    const struct uprobes *steps = &python.groups[GROUP_STEPS];
    assert_int_equal(steps->count, 2);
    assert_int_equal(steps->points[1], POINT_STEP_RETURN);
    assert_int_equal(steps->offsets[1], steps->offsets[0] + 8);
}

static void without_an_unwind_table_only_loads_are_probed(void **state)
{
    (void)state;
    replace("eh_frame_hdr", "xx_frame_hdr");
    replace("eh_frame", "xx_frame");
    assert_int_equal(examine(file_size), VERDICT_SUPPORTED);
    assert_int_equal(python.groups[GROUP_HITS].count, 0);
}

static void a_build_without_the_lock_functions_is_refused(void **state)
{
    (void)state;
    replace("_imp", "_xxx");
    assert_int_equal(examine(file_size), VERDICT_UNKNOWN_BUILD);
}

static void a_build_with_another_code_object_is_refused(void **state)
{
    (void)state;
    replace("co_linetable", "xx_linetable");
    assert_int_equal(examine(file_size), VERDICT_UNKNOWN_BUILD);
    assert_string_equal(python.mismatch, "code");
}

static void no_part_of_the_file_passes_for_python(void **state)
{
    (void)state;
    for (size_t size = 0; size < file_size; size++)
        assert_int_equal(examine(size), VERDICT_NOT_PYTHON);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(it_describes_itself, read_file),
        cmocka_unit_test_setup(probes_go_on_whole_instructions, read_file),
        cmocka_unit_test(probes_go_on_aarch64s_returns_and_tail_calls),
        cmocka_unit_test_setup(without_an_unwind_table_only_loads_are_probed, read_file),
        cmocka_unit_test_setup(a_build_without_the_lock_functions_is_refused, read_file),
        cmocka_unit_test_setup(a_build_with_another_code_object_is_refused, read_file),
        cmocka_unit_test_setup(no_part_of_the_file_passes_for_python, read_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

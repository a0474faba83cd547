/* The rule that keeps secrets out of a trace. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/run/command_digest.h"
#include "trace/write/redact.h"

static void assert_shown(char *shown, const char *expected)
{
    assert_non_null(shown);
    assert_string_equal(shown, expected);
    free(shown);
}

/* Words are separated by |. */
static void assert_command(const char *line, const char *expected)
{
    struct command_words words = {.is_python = strncmp(line, "tool", 4) != 0};
    char *copy = strdup(line), *rest = copy, result[512], *end = result;
    while (rest) {
        char *shown = redact_word(&words, strsep(&rest, "|"));
        end = stpcpy(stpcpy(end, shown), rest ? "|" : "");
        free(shown);
    }
    free(copy);
    assert_string_equal(result, expected);
}

static void command_keeps_only_what_is_harmless(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"python|gone.py|serve|again|--key=k|--key|k", "python|gone.py|serve|…|--key=…|--key|…"},
        {"python|-Bm|a.b|hunter2|-pword|-vv|-5|", "python|-Bm|a.b|…|-p…|-vv|-…|"},
        {"python|x|--in=/dev|/dev/null|/dev/gone|-I/dev", "python|x|--in=/dev|/dev/null|…|-I/dev"},
        {"python|x|--token|--Ab3x|--a:b|--|-c|k", "python|x|--token|--…|--…|--|-c|…"},
        {"python|-c|import a; from b import c|word", "python|-c|import a; from b import c|…"},
        {"python|-c|import a; a.go('k'); import b", "python|-c|import a; …"},
        {"python|-cimport a # k", "python|-c…"},
        {"python|-X|utf8=1|-Xkey=k|-X|dev|x", "python|-X|utf8=1|-Xkey=…|-X|dev|x"},
        {"python|-Werror::Warning|-W|ignore:k|-W|k|x",
         "python|-Werror::Warning|-W|ignore:…|-W|…|x"},
        {"python|https://u:k@host/x.py", "python|https://…"},
        {"embedder|Key1", "embedder|…"},
        {"tool|-m|k|-c|import k", "tool|-m|…|-c|…"},
        {"tool --key k", "tool …"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_command(cases[i][0], cases[i][1]);
        assert_command(cases[i][1], cases[i][1]);
    }
}

static bool is_loaded(const char *name)
{
    return strcmp(name, "shop.loaded") == 0;
}

static const char *const *set_later(void)
{
    static const char *const variables[] = {"NEW=added-later", NULL};
    return variables;
}

static const struct redaction process = {
    .arguments = (const char *const[]){"python", "x.py", "subcommand", "--key=argument1", "--set",
                                       "a=argument2", "-pargument3", NULL},
    .environment =
        (const char *const[]){"A=password", "B=seven77", "C=/dev/null", "D=12.4.1rc1",
                              "E=shop.settings", "F=shop.loaded", "G=db://u:inside-url@h",
                              "H=two\nlines'\\", "I=dev/zero", "J=a b/c+d=e", "odd", NULL},
    .current_environment = set_later,
    .is_module = is_loaded};

static void message_loses_values_and_credentials(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"bad password, xpasswordx, seven77", "bad …, x…x, seven77"},
        {"subcommand --key argument1 argument2 argument3", "subcommand --key … … …"},
        {"added-later inside-url", "… …"},
        {"'two\\nlines\\'\\\\' a%20b%2Fc%2Bd%3De", "'…' …"},
        {"cut at added-la", "cut at …"},
        {"/dev/null 12.4.1rc1 (/dev/zero) shop.loaded.",
         "/dev/null 12.4.1rc1 (/dev/zero) shop.loaded."},
        {"No module named 'shop.settings.x'; 'shop.settings' is not a package",
         "No module named 'shop.settings.x'; 'shop.settings' is not a package"},
        {"wrong shop.settings", "wrong …"},
        {"at 'pg://u:p/@#'s@h:5/d?k=v', or", "at 'pg://…@h:5/d?…', or"},
        {"https://key@h/a@1 https://h/a@1#k", "https://…@h/a@1 https://h/a@1#…"},
        {"url: /v1?key=k (why?) Did you mean: 'x'?", "url: /v1?… (why?) Did you mean: 'x'?"},
        {"[Errno 2] No such file: 'tool k --key k'", "[Errno 2] No such file: 'tool …'"},
        {"[Errno 2] No such file: 'a - b' -> 'c'", "[Errno 2] No such file: 'a - b' -> 'c'"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_shown(redact_message(&process, cases[i][0]), cases[i][1]);
        assert_shown(redact_message(&process, cases[i][1]), cases[i][1]);
    }
}

static void title_is_a_command_line(void **state)
{
    (void)state;
    assert_shown(redact_title(NULL, "server: worker --key=k k"), "server: worker --key=… …");
    assert_shown(redact_title(&process, "job-password"), "job-…");
    assert_shown(redact_title(NULL, "KEY=k python"), "KEY=… python");
}

static void target_loses_arguments_and_query(void **state)
{
    (void)state;
    assert_shown(redact_program(NULL, " tool --token=k"), "tool");
    assert_shown(redact_failed_command(NULL, "[Errno 2] None: 'tool k'"),
                 "[Errno 2] None: 'tool …'");
    assert_null(redact_program(NULL, "KEY='k k' tool"));
    assert_shown(redact_location(NULL, "file:a.db?key=k k"), "file:a.db?…");
    assert_shown(redact_location(NULL, "user:k@host"), "…@host");
    assert_shown(redact_location(NULL, "/srv/job@2/a;b"), "/srv/job@2/a;b");
}

static void paths_are_those_of_the_process(void **state)
{
    (void)state;
    assert_true(redact_path_exists(&(struct redaction){.directory = "/dev"}, "null,", 4));
    assert_true(redact_path_exists(&(struct redaction){.root = "/dev"}, "/null", 5));
    assert_false(redact_path_exists(NULL, "/null", 5));
}

/* The values are those of SipHash's authors. */
static void digest_of_a_command_is_siphash(void **state)
{
    (void)state;
    const uint64_t key[] = {0x0706050403020100, 0x0f0e0d0c0b0a0908};
    const uint8_t bytes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
    assert_int_equal(siphash(key, bytes, 0), 0x726fdb47dd0e0e31);
    assert_int_equal(siphash(key, bytes, 15), 0xa129ca6149be45e5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(command_keeps_only_what_is_harmless),
        cmocka_unit_test(message_loses_values_and_credentials),
        cmocka_unit_test(title_is_a_command_line),
        cmocka_unit_test(target_loses_arguments_and_query),
        cmocka_unit_test(digest_of_a_command_is_siphash),
        cmocka_unit_test(paths_are_those_of_the_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

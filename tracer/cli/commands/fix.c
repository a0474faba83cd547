#include <errno.h>
#include <limits.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/fix/stages.h"
#include "cli/fix/trial.h"
#include "cli/output_file.h"
#include "render/fix.h"
#include "trace/read/recognize.h"

static const char *style_choice(size_t index)
{
    static const char *const styles[] = {"auto", "local", "lazy", NULL};
    return styles[index];
}

static const struct command_option option_write = {.name = "write",
                                                   .help = "make the edits in your files"};
static const struct command_option option_test = {
    .name = "test", .value = "COMMAND", .help = "a shell command that must still pass"};
static const struct command_option option_also = {
    .name = "also", .value = "COMMAND", .help = "another shell command to speed up; repeatable"};
static const struct command_option option_fast_exit = {
    .name = "fast-exit", .help = "also skip garbage collections at start and exit"};
static const struct command_option option_style = {
    .name = "style", .value = "STYLE", .help = "auto by default", .choice = style_choice};
static const struct command_option option_keep = {
    .name = "keep", .value = "MODULE", .help = "go on importing MODULE at start-up; repeatable"};
static const struct command_option option_accept = {
    .name = "accept", .value = "MODULE", .help = "defer MODULE despite its effects; repeatable"};
static const struct command_option option_until = {
    .name = "until", .value = "TEXT", .help = "for a server: start-up ends when it prints TEXT"};
static const struct command_option option_timeout = {
    .name = "timeout",
    .value = "SECONDS",
    .help = "the longest that a run may take; 30 by default"};
static const struct command_option option_patch = {
    .name = "output", .letter = 'o', .value = "FILE", .help = "write the patch to FILE"};

/* Now, rather than after a minute's work. It does not empty the file. */
static bool can_write_patch(const char *path)
{
    const char *recording = recognize_recording(path);
    if (recording)
        return fail_false("%s %s; choose another file for the output", path, recording);
    bool existed = access(path, F_OK) == 0;
    FILE *file = fopen(path, "ae");
    if (!file)
        return fail_false("cannot write %s: %s", path, strerror(errno));
    fclose(file);
    return existed || unlink(path) == 0;
}

static bool read_options(struct session *session, const struct arguments *arguments)
{
    double seconds = 30;
    if (!arguments_number(arguments, &option_timeout, 0.1, &seconds))
        return false;
    session->limit_ns = (int64_t)((seconds < 1e6 ? seconds : 1e6) * 1e9);
    session->command = (const char *const *)arguments->operands;
    session->test = arguments_value(arguments, &option_test);
    session->wants_fast_exit = arguments_flag(arguments, &option_fast_exit);
    session->until = arguments_value(arguments, &option_until);
    session->style = arguments_value(arguments, &option_style);
    session->style = session->style ? session->style : "auto";
    for (const char *kept; (kept = arguments_nth(arguments, &option_keep, session->kept_count));)
        ARENA_APPEND(command_arena, session->kept, session->kept_count, kept);
    for (const char *name;
         (name = arguments_nth(arguments, &option_accept, session->accepted_count));)
        ARENA_APPEND(command_arena, session->accepted, session->accepted_count, name);
    if ((session->until && !*session->until) || (session->test && !*session->test)) {
        usage_error(arguments->command, "--until and --test cannot be empty");
        return false;
    }
    if (session->until && strcmp(session->until, REDACTED) == 0) {
        usage_error(arguments->command,
                    "in place of " REDACTED
                    ", give --until some text that the command prints once it has started");
        return false;
    }
    char root[PATH_MAX];
    if (!getcwd(root, sizeof root))
        return fail_false("cannot find the working directory: %s", strerror(errno));
    session->root = arena_printf(command_arena, "%s", root);
    const char *path = arguments_value(arguments, &option_patch);
    session->result.patch_path = path && strcmp(path, "-") != 0 ? path : NULL;
    return !session->result.patch_path || can_write_patch(path);
}

static bool write_patch(struct session *session)
{
    struct output out;
    return (output_open_for_project(&out, session->result.patch_path) &&
            (fputs(session->result.patch, out.stream), output_close(&out, STATUS_OK)) ==
                STATUS_OK) ||
           session_fail(session, "the patch could not be written");
}

/* Each starts as a copy of the first, which has not begun. */
static bool add_also(struct session *first, const struct arguments *arguments)
{
    struct session *last = first;
    const char *command;
    for (size_t i = 0; (command = arguments_nth(arguments, &option_also, i)); i++) {
        if (!*command) {
            usage_error(arguments->command, "--also cannot be empty");
            return false;
        }
        const char **words = arena_array(command_arena, 4, sizeof *words);
        memcpy((void *)words, (const char *[]){"/bin/sh", "-c", command}, 3 * sizeof *words);
        struct session *added = arena_array(command_arena, 1, sizeof *added);
        *added = *first;
        added->next = NULL;
        added->command = words;
        added->test = added->until = NULL;
        added->result.command = command;
        last = last->next = added;
    }
    return true;
}

static void clean_up(void *first)
{
    for (struct session *each = first; each; each = each->next)
        trial_close(each);
}

/* All the baselines come first, so that a command that cannot be used is refused at once. */
static bool search_each(struct session *first)
{
    for (struct session *each = first; each && !first->result.error; each = each->next)
        if (!trial_open(each) || !fix_baseline(each))
            session_failure(first, each, NULL);
    for (struct session *each = first; each && !first->result.error; each = each->next) {
        if (each != first)
            session_progress("Speeding up `%s`", each->result.command);
        if (!fix_search(each))
            session_failure(first, each, NULL);
    }
    return !first->result.error;
}

static void free_session(struct session *session)
{
    cJSON_Delete(session->patch);
    cJSON_Delete(session->fast_patch);
    cJSON_Delete(session->failed_import);
    deferral_free(&session->deferral);
    trial_forget(session->analysis);
    notes_free(&session->result.notes);
}

static int report(const struct fix_result *result, bool json)
{
    if (result->error)
        fail("%s", result->error);
    /* Standard output holds one thing: the JSON, the patch or the report. */
    struct output out = output_to(json || result->patch_path ? stdout : stderr);
    if (json)
        json_fix(&out, result);
    else if (!result->error)
        print_fix(&out, result);
    return output_close(&out, result->error ? STATUS_CHECK_FAILED : STATUS_OK);
}

static int run_fix(const struct arguments *arguments)
{
    struct session session = {.result.patch = ""};
    clock_gettime(CLOCK_REALTIME, &session.started);
    if (!read_options(&session, arguments) || !add_also(&session, arguments))
        return STATUS_BAD_INPUT;
    bool json = arguments_flag(arguments, &option_json);
    process_hold_interrupts(clean_up, &session);
    session_progress("The command will be run several times, 20 or more, with and without edits%s.",
                     session.test ? "; the tests, at least twice" : "");
    if (search_each(&session) && fix_join(&session) && fix_try_fast_exit(&session) &&
        fix_time(&session) && fix_summarise(&session) &&
        ((json && !session.result.patch_path) || write_patch(&session)) &&
        arguments_flag(arguments, &option_write))
        fix_write(&session);
    clean_up(&session);
    int status = report(&session.result, json);
    for (struct session *each = &session; each; each = each->next)
        free_session(each);
    return status;
}

const struct command command_fix = {
    .name = "fix",
    .summary = "make a program start faster, and check that it still works",
    .operands = "[--] COMMAND...",
    .least_operands = 1,
    .description =
        "Defers the imports that COMMAND pays for and does not need, in your own files\n"
        "under the working directory. It runs COMMAND many times to try the edits, drops\n"
        "those that change what it does, and prints a patch with the time before and\n"
        "after. No file changes without --write.\n\n"
        "Exit status: 0 for a verified result, which may be that nothing is worth\n"
        "changing; 1 if it could not verify; 2 for bad usage.\n",
    .examples = "importtrace fix -- python -m shop --help > faster.diff\n"
                "importtrace fix --write --test 'pytest -q' -- shop --version\n"
                "importtrace fix --fast-exit --also 'shop list' -- shop --help\n"
                "importtrace fix --until 'Listening at' -- gunicorn --preload shop.wsgi\n",
    .options = OPTIONS(&option_write, &option_test, &option_also, &option_fast_exit, &option_style,
                       &option_keep, &option_accept, &option_until, &option_timeout, &option_patch,
                       &option_json),
    .parsing = PARSE_UNTIL_OPERAND,
    .run = run_fix,
};

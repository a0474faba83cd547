#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/paths.h"
#include "cli/output_file.h"
#include "cli/request.h"
#include "render/json/parts.h"

enum {
    PATIENCE_MS = 1000,
    POLL_MS = 10,
    COMMAND_NOT_FOUND = 127
};

static const struct command_option option_no_open = {.name = "no-open",
                                                     .help = "only write it and print its path"};

/* In the working directory, since a browser in a sandbox cannot read /tmp. */
static const char *default_stem(const char *trace)
{
    static const char prefix[] = "importtrace-", suffix[] = ".json";
    char *whole = strcmp(trace, "-") == 0 ? NULL : realpath(trace, NULL);
    const char *name = whole ? basename(whole) : "report";
    if (strncmp(name, prefix, strlen(prefix)) == 0)
        name += strlen(prefix);
    const char *dot = strrchr(name, '.');
    size_t length = dot && strcmp(dot, suffix) == 0 ? (size_t)(dot - name) : strlen(name);
    const char *stem = arena_printf(command_arena, "%s%.*s", prefix, (int)length, name);
    free(whole);
    return stem;
}

static bool is_our_page(const char *start)
{
    return text_after(start, "<!doctype html>") && strstr(start, "<title>importtrace</title>");
}

/* NULL if the variable is unset or empty. */
static const char *nonempty_variable(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

/* The path takes the place of %s, quoted or not, or else comes last. It is never parsed. */
static const char *script_for(const char *program)
{
    const char *slot = strstr(program, "%s");
    if (!slot)
        return arena_printf(command_arena, "%s \"$1\"", program);
    bool quoted = slot > program && strchr("'\"", slot[-1]) && slot[2] == slot[-1];
    return arena_printf(command_arena, "%.*s\"$1\"%s", (int)(slot - program) - quoted, program,
                        slot + 2 + quoted);
}

/* In a session of its own and without our streams, so that it neither ends with the terminal nor
 * holds a pipe open. The shell lets BROWSER have options. Returns an errno. */
static int start_browser(pid_t *child, const char *script, const char *path)
{
    const char *const words[] = {"sh", "-c", script, "sh", path, NULL};
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    int error = posix_spawn(child, "/bin/sh", &actions, &attributes, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* A browser may run until its window closes, so one that has not failed at once has opened. */
static bool open_in_browser(const char *program, const char *path)
{
    pid_t child;
    int status = 0, error = start_browser(&child, script_for(program), path);
    for (int waited = 0; !error && waited < PATIENCE_MS && !waitpid(child, &status, WNOHANG);
         waited += POLL_MS)
        nanosleep(&(struct timespec){.tv_nsec = POLL_MS * 1000000L}, NULL);
    if (error || status)
        fail("could not open the report with %s: %s. Open it yourself, or set BROWSER", program,
             error                                      ? strerror(error)
             : WEXITSTATUS(status) == COMMAND_NOT_FOUND ? "it is not installed"
                                                        : "it failed");
    return !error && !status;
}

static int show_report(const struct arguments *arguments, const struct input *input,
                       const char *written)
{
    char *path = realpath(written, NULL);
    if (!path)
        return fail("cannot open %s in a browser: %s", written, strerror(errno));
    struct output out = output_to(stdout);
    const char *browser = nonempty_variable("BROWSER");
    if (!browser && (nonempty_variable("DISPLAY") || nonempty_variable("WAYLAND_DISPLAY")))
        browser = "xdg-open";
    bool opened =
        browser && !arguments_flag(arguments, &option_no_open) && open_in_browser(browser, path);
    if (arguments_flag(arguments, &option_json)) {
        struct json json = json_start(out.stream);
        json_string(&json, "path", path);
        json_boolean(&json, "opened", opened);
        json_finish(&json, &input->analysis->notes);
    } else {
        print_line(&out, STYLE_PLAIN, "%s", path);
    }
    free(path);
    return output_close(&out, STATUS_OK);
}

static int answer(struct request *request)
{
    const struct input *input = &request->input;
    const char *path = arguments_value(request->arguments, &option_output);
    struct output page;
    if (!(path ? output_open(&page, path)
               : output_open_unnamed(&page, default_stem(input->path), "html", is_our_page)))
        return STATUS_BAD_INPUT;
    write_html(&page, input);
    int status = output_close(&page, STATUS_OK);
    return status == STATUS_OK ? show_report(request->arguments, input, page.path) : status;
}

static int run_view(const struct arguments *arguments)
{
    const char *path = arguments_value(arguments, &option_output);
    if (path && strcmp(path, "-") == 0)
        return usage_error(arguments->command, "a browser needs a file; for standard output, use "
                                               "'importtrace report --format html'");
    return request_run(arguments, answer);
}

const struct command command_view = {
    .name = "view",
    .summary = "open the report in a browser",
    .operands = "TRACE",
    .least_operands = 1,
    .description = "Writes the report as one HTML file that works offline, prints its path, and\n"
                   "opens it with $BROWSER or else xdg-open. Without a display it only prints the\n"
                   "path. The file is importtrace-NAME.html here, after the trace's name.\n",
    .examples = "importtrace view trace/\n"
                "importtrace view trace.json -o imports.html --no-open\n"
                "python -X importtime app.py 2>&1 | importtrace view -\n",
    .options = OPTIONS(&option_output, &option_no_open, &option_process, &option_json),
    .run = run_view,
};

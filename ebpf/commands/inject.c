#include "ebpf/commands/commands.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/sudo.h"
#include "ebpf/commands/summary.h"
#include "ebpf/inject/exchange.h"
#include "ebpf/inject/remote_exec.h"
#include "ebpf/python/process.h"
#include "trace/write/labels.h"

#define PATIENCE_NS 5000000000ULL

enum {
    LOOK_INTERVAL_MS = 10
};

/* Takes the script's statement and the name of its answer: "ok" or an error, and a newline. No
 * exception may escape, or the process would print it. */
#define SCRIPT                                                                                     \
    "folder = '%s'\n"                                                                              \
    "try:\n"                                                                                       \
    "    import importtrace\n"                                                                     \
    "    answer = 'ok' if %s else 'it cannot write in ' + folder\n"                                \
    "except Exception as error:\n"                                                                 \
    "    answer = f'{type(error).__name__}: {error}'\n"                                            \
    "try:\n"                                                                                       \
    "    with open(folder + '/%s', 'w', encoding='utf-8', errors='replace') as file:\n"            \
    "        file.write(answer + '\\n')\n"                                                         \
    "except OSError:\n"                                                                            \
    "    pass\n"

struct order {
    const char *script, *statement, *answer;
};

/* Takes further arguments. The process is past its start-up. It may have a release that has no
 * marks, or one whose audit hook would slow it for the rest of its life. */
#define START                                                                                      \
    "importtrace.start(folder + '/trace.json', "                                                   \
    "audit=None if hasattr(importtrace, '_AUDIT_HOOK_LEAVES') else False%s) and "                  \
    "not (hasattr(importtrace, 'mark') and importtrace.mark('ready'))"

static const struct order stop_order = {"stop.py", "importtrace.stop()", "stopped"};
static const char *const own_files[] = {"start.py", "started",    "stop.py",
                                        "stopped",  "trace.json", NULL};

struct injection {
    struct attachment attachment;
    struct remote_exec exec;
    struct exchange exchange;
    struct trace_file copy;
    const char *problem; /* with the copy */
    int exit_file;
    bool is_stop_pending;
    char answer[512];
    struct arena arena;
};

static bool has_exited(const struct injection *injection)
{
    return poll(&(struct pollfd){injection->exit_file, POLLIN, 0}, 1, 0) > 0;
}

/* Waits a moment. False once there is a reason to wait no more. */
static bool pause_briefly(const struct injection *injection, uint64_t deadline_ns)
{
    int signals = injection->attachment.signals;
    poll(&(struct pollfd){signals, POLLIN, 0}, 1, LOOK_INTERVAL_MS);
    return !has_exited(injection) &&
           read(signals, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo)) < 0 &&
           writer_now_ns() < deadline_ns;
}

static bool read_answer(struct injection *injection, const struct order *order)
{
    int file = exchange_get(&injection->exchange, order->answer);
    if (file < 0)
        return false;
    ssize_t length = read(file, injection->answer, sizeof injection->answer);
    close(file);
    if (length > 0)
        injection->answer[length - 1] = '\0';
    return length > 0;
}

static bool await_answer(struct injection *injection, const struct order *order, uint64_t wait_ns)
{
    uint64_t deadline_ns = writer_now_ns() + wait_ns;
    while (!read_answer(injection, order))
        if (!pause_briefly(injection, deadline_ns))
            return read_answer(injection, order);
    return true;
}

static bool send_order(struct injection *injection, const struct order *order)
{
    const char *folder = injection->exchange.path;
    struct arena *arena = &injection->arena;
    if (exchange_put(&injection->exchange, order->script,
                     arena_printf(arena, SCRIPT, folder, order->statement, order->answer)) &&
        remote_exec_request(&injection->exec, arena_printf(arena, "%s/%s", folder, order->script)))
        return true;
    fail("cannot send a script to process %d: %s", injection->attachment.pid, strerror(errno));
    return false;
}

/* In hexadecimal, so that no label can be taken for code. */
static const char *labels_argument(pid_t pid, struct arena *arena)
{
    if (!getenv(LABELS_VARIABLE))
        return "";
    const char *labels = process_labels(pid, arena);
    char *digits = arena_array(arena, strlen(labels) + 1, 2);
    for (size_t i = 0; labels[i]; i++)
        snprintf(digits + 2 * i, 3, "%02x", (unsigned char)labels[i]);
    return arena_printf(arena, ", labels=bytes.fromhex('%s').decode(errors='replace')", digits);
}

static bool start(struct injection *injection)
{
    pid_t pid = injection->attachment.pid;
    struct arena *arena = &injection->arena;
    const struct order start_order = {
        "start.py", arena_printf(arena, START, labels_argument(pid, arena)), "started"};
    if (!send_order(injection, &start_order))
        return false;
    if (!await_answer(injection, &start_order, PATIENCE_NS) &&
        (has_exited(injection) || remote_exec_withdraw(&injection->exec) ||
         !await_answer(injection, &start_order, PATIENCE_NS)))
        fail("process %d did not run the script: its main thread must be running Python code, not "
             "waiting; leave out --inject to use the probes",
             pid);
    else if (strcmp(injection->answer, "ok") != 0)
        fail("process %d could not start the in-process recorder: %s; --inject needs importtrace "
             "installed for its Python and not already tracing. Leave it out to use the probes",
             pid, injection->answer);
    else
        return true;
    return false;
}

/* The address of its main thread is looked up again, since the process may have called exec. */
static void stop(struct injection *injection, struct binaries *binaries)
{
    pid_t pid = injection->attachment.pid;
    struct located python = locate_python(binaries, pid, &injection->arena);
    if (has_exited(injection) || python.verdict != VERDICT_SUPPORTED ||
        !remote_exec_open(&injection->exec, &python) || !send_order(injection, &stop_order))
        return;
    injection->is_stop_pending =
        !await_answer(injection, &stop_order, PATIENCE_NS) && !has_exited(injection);
    if (injection->is_stop_pending)
        say("process %d is waiting, and will stop recording when it next runs Python code. Its %s "
            "can be removed then",
            pid, injection->exchange.path);
}

static bool create_copy(void *context)
{
    struct injection *injection = context;
    injection->problem = trace_file_create(
        &injection->copy, injection->attachment.settings.destination, injection->attachment.pid,
        injection->attachment.settings.has_default_name ? CLAIM_DEFAULT_NAME : CLAIM_IF_RELEASED);
    return !injection->problem;
}

static bool remove_copy(void *context)
{
    const struct injection *injection = context;
    return unlink(injection->copy.path) == 0;
}

static int fail_to_write(const struct injection *injection)
{
    return fail("cannot write %s: %s; choose another place with -o",
                injection->attachment.settings.destination, injection->problem);
}

static int collect(struct injection *injection, int trace)
{
    char bytes[1 << 16];
    for (ssize_t length; !injection->problem && (length = read(trace, bytes, sizeof bytes)) > 0;)
        injection->problem = trace_file_append(&injection->copy, bytes, (size_t)length);
    if (injection->problem)
        return fail_to_write(injection);
    const char *path = injection->copy.path;
    int status = injection->attachment.quiet ? STATUS_OK : summarise(&path, 1, path);
    say("wrote %s", path);
    return status;
}

static int record(struct injection *injection, struct binaries *binaries)
{
    bool is_users = as_sudo_user(create_copy, injection);
    if (!is_users && !create_copy(injection))
        return fail_to_write(injection);
    if (!start(injection)) {
        /* Remove it with the user's rights, since they may have pointed the path elsewhere
         * meanwhile. */
        if (is_users)
            as_sudo_user(remove_copy, injection);
        else
            remove_copy(injection);
        return STATUS_BAD_INPUT;
    }
    int trace = exchange_get(&injection->exchange, "trace.json");
    say("started the in-process recorder in %d; Ctrl-C ends it", injection->attachment.pid);
    uint64_t deadline_ns = writer_now_ns() + injection->attachment.duration_ns;
    while (pause_briefly(injection, deadline_ns))
        continue;
    stop(injection, binaries);
    if (trace < 0)
        return fail("process %d left no trace in its %s", injection->attachment.pid,
                    injection->exchange.path);
    int status = collect(injection, trace);
    close(trace);
    return status;
}

static int inject(struct injection *injection, struct binaries *binaries)
{
    pid_t pid = injection->attachment.pid;
    int status;
    if (exchange_open(&injection->exchange, pid)) {
        status = record(injection, binaries);
        if (!injection->is_stop_pending && !exchange_remove(&injection->exchange, own_files))
            say("process %d forked, and its children go on recording into its %s", pid,
                injection->exchange.path);
    } else {
        status = fail("cannot make a folder in the /tmp of process %d: %s; leave out --inject to "
                      "use the probes",
                      pid, strerror(errno));
    }
    exchange_close(&injection->exchange);
    return status;
}

int attach_by_injection(struct attachment attachment)
{
    struct injection injection = {.attachment = attachment,

                                  .exit_file = process_open_exit(attachment.pid)};
    struct binaries binaries = {0};
    struct located python = locate_python(&binaries, attachment.pid, &injection.arena);
    int status = STATUS_BAD_INPUT;
    if (python.verdict != VERDICT_SUPPORTED)
        locate_explain(&python);
    else if (remote_exec_open(&injection.exec, &python))
        status = inject(&injection, &binaries);
    binaries_free(&binaries);
    arena_free(&injection.arena);
    return status;
}

#include "analysis/evidence/alert.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "analysis/describe.h"
#include "analysis/evidence/exceptions.h"

enum {
    MOST_WAITS = 4
};

const char *const alert_kind_names[ALERT_KIND_COUNT] = {
    [ALERT_DEADLOCK] = "deadlock", [ALERT_CRASH] = "crash",   [ALERT_UNFINISHED] = "unfinished",
    [ALERT_GAP] = "gap",           [ALERT_STATUS] = "status",
};

const char *alert_headline(struct arena *arena, const struct alert *alert)
{
    const char *times =
        alert->count > 1
            ? arena_printf(arena, " (%s)", words_count(arena, (int64_t)alert->count, "time"))
            : "";
    return arena_printf(arena, "%s: %s%s.", alert->incomplete ? "Incomplete" : "Warning",
                        alert->clause, times);
}

static const char *subject_of(const struct process *process)
{
    return process->parent ? "a child process" : "the program";
}

static const char *signal_words(struct arena *arena, int signal)
{
    static const char *const names[] = {
        [SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",
        [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGKILL] = "SIGKILL", [SIGUSR1] = "SIGUSR1", [SIGSEGV] = "SIGSEGV", [SIGUSR2] = "SIGUSR2",
        [SIGPIPE] = "SIGPIPE", [SIGALRM] = "SIGALRM", [SIGTERM] = "SIGTERM", [SIGXCPU] = "SIGXCPU",
        [SIGXFSZ] = "SIGXFSZ", [SIGSYS] = "SIGSYS"};
    return (size_t)signal < COUNT_OF(names) && names[signal]
               ? names[signal]
               : arena_printf(arena, "signal %d", signal);
}

/* A daemon thread may be anywhere when its process leaves, and so may any thread at a detach. */
static bool was_cut_off(const struct process_ending *ending)
{
    return ending->kind == ENDING_UNKNOWN || ending->kind == ENDING_SIGNAL ||
           ending->kind == ENDING_INTERRUPTED;
}

static const char *lock_words(struct arena *arena, const struct span *wait)
{
    return *wait->name ? arena_printf(arena, "the lock of %s", wait->name)
                       : "the global import lock";
}

/* The thread that the recorder names, or else one that is inside the module. NULL if neither. */
static const struct track *holder_of(const struct span *wait)
{
    const struct process *process = wait->track->process;
    for (size_t i = 0; i < process->track_count; i++)
        if (process->tracks[i]->id == arg_number(wait->args, KEY_HOLDER))
            return process->tracks[i];
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        if (span->unfinished && span->track != wait->track && span->category == CATEGORY_MODULE &&
            span->name == wait->name)
            return span->track;
    }
    return NULL;
}

static const char *holder_words(struct arena *arena, const struct span *wait)
{
    const struct track *holder = holder_of(wait);
    return holder ? arena_printf(arena, ", held by %s", words_track(arena, holder)) : "";
}

static struct alert about_deadlock(struct arena *arena, const struct process_ending *ending)
{
    const struct process *process = ending->process;
    struct alert alert = {ALERT_DEADLOCK, .incomplete = was_cut_off(ending)};
    size_t waits = 0;
    for (size_t i = 0; i < process->span_count && waits < MOST_WAITS; i++) {
        const struct span *wait = process->spans[i];
        if (wait->category != CATEGORY_LOCK || !wait->unfinished || wait->end_ns < process->end_ns)
            continue;
        const struct span *import = span_enclosing(wait, CATEGORY_IMPORT);
        if (!waits++)
            alert.clause = arena_printf(arena, "a wait for %s never ended, as in a deadlock",
                                        lock_words(arena, wait));
        alert.detail = arena_printf(arena, "%s%sAt %s, %s waits for %s%s.", alert.detail ?: "",
                                    alert.detail ? " " : "", place_of_span(arena, import ?: wait),
                                    words_track(arena, wait->track), lock_words(arena, wait),
                                    holder_words(arena, wait));
    }
    return alert;
}

/* Some libraries explain themselves in pages, which `doctor` shows. */
static const char *first_line(struct arena *arena, const char *message)
{
    if (!message)
        return NULL;
    message += strspn(message, " \r\n");
    int length = (int)strcspn(message, "\r\n");
    bool more = message[length + strspn(message + length, " \r\n")];
    return arena_printf(arena, "%.*s%s", length, message, more ? " ..." : "");
}

static const char *error_words(struct arena *arena, const struct span *import)
{
    const char *type = import_error_type(import), *message = arg_text(import->args, KEY_MESSAGE);
    return message && strchr(message, '\n')
               ? arena_printf(arena, "%s: %s", type, first_line(arena, message))
               : words_error(arena, import, type);
}

static const char *exception_detail(struct arena *arena, const struct process_ending *ending)
{
    const struct process *process = ending->process;
    if (ending->fatal) {
        const struct span *cause = import_first_cause(ending->fatal);
        return arena_printf(arena, "At %s, %s raised %s", place_of_span(arena, cause),
                            words_import(arena, cause), error_words(arena, cause));
    }
    const char *file = arg_text(process->uncaught, KEY_ERROR_PATH);
    const char *message = first_line(arena, arg_text(process->uncaught, KEY_MESSAGE));
    int64_t line = arg_number(process->uncaught, KEY_ERROR_LINE);
    if (!file || !line)
        return message;
    return arena_printf(arena, "It was raised at %s:%" PRId64 "%s%s", words_path(process, file),
                        line, message ? ": " : ".", message ?: "");
}

static const char *importing_detail(struct arena *arena, const struct span *module)
{
    return arena_printf(arena, "The import of %s, from %s, had taken %s by then.", module->name,
                        place_of_span(arena, span_enclosing(module, CATEGORY_IMPORT) ?: module),
                        words_time(arena, span_duration(module)));
}

static struct alert about_death(struct arena *arena, const struct process_ending *ending)
{
    const struct process *process = ending->process;
    if (ending->dismissed)
        return (struct alert){0};
    const struct span *importing = was_cut_off(ending) ? ending->importing : NULL;
    struct alert alert = {ALERT_CRASH, .incomplete = !process->parent,
                          .detail = importing ? importing_detail(arena, importing) : NULL};
    if (ending->kind == ENDING_EXCEPTION) {
        alert.clause = arena_printf(arena, "%s died of %s", subject_of(process), ending->error);
        alert.detail = exception_detail(arena, ending);
    } else if (ending->never_ran) {
        alert.clause = "python -m found no module to run";
    } else if (ending->kind == ENDING_SIGNAL || (importing && ending->signal)) {
        alert.clause = arena_printf(
            arena, "%s died of %s%s%s", subject_of(process), signal_words(arena, ending->signal),
            importing ? " while importing " : "", importing ? importing->name : "");
    } else if (ending->kind == ENDING_INTERRUPTED && ending->fatal) {
        alert.kind = ALERT_UNFINISHED;
        alert.clause = arena_printf(arena, "%s was interrupted while importing %s",
                                    subject_of(process), import_first_cause(ending->fatal)->name);
    } else if (importing && !process->end_reason) {
        alert.kind = ALERT_UNFINISHED;
        alert.clause = arena_printf(arena, "the trace %sends while importing %s",
                                    process->parent ? "of a child process " : "", importing->name);
        if (ending->wrapped)
            alert.detail = arena_printf(
                arena, "That import took at most %s: the process was gone when the command ended.",
                words_time(arena, span_duration(importing)));
        else if (ending->status < 0)
            alert.detail = "The process was killed there, is still running, or could write no more "
                           "of its trace. How long the import took is not known.";
    }
    return alert;
}

static struct alert about_recording(struct arena *arena, const struct process_ending *ending)
{
    const struct process *process = ending->process;
    struct alert alert = {ALERT_GAP, .incomplete = true};
    if (ending->kind == ENDING_EXEC_UNTRACED) {
        alert.clause = arena_printf(arena, "%s became %s, a Python that left no trace here",
                                    subject_of(process), ending->exec_target ?: "another program");
        alert.detail = "An exec with -I, -E, -S or a cleared environment loses the recorder. "
                       "'importtrace run --ebpf -o DIRECTORY/' follows it.";
    } else if (ending->write_problem) {
        alert.clause =
            arena_printf(arena, "the trace %scould not be written to its end (%s)",
                         process->parent ? "of a child process " : "", ending->write_problem);
        alert.detail = "The process went on untraced. Record again where the trace can be written.";
    } else if (ending->kind == ENDING_CUT_SHORT && ending->unwatched[UNWATCHED_PROBES]) {
        alert.clause = "the governor ended the recording";
        alert.detail =
            "The probes cost too much. 'importtrace run' without --ebpf has no governor.";
    } else if (ending->kind == ENDING_CUT_SHORT) {
        alert.clause = "recording stopped at the size limit";
        alert.detail = "IMPORTTRACE_MAX_MB raises it.";
    }
    return alert;
}

static struct alert about_losses(struct arena *arena, const struct process_ending *ending)
{
    (void)arena;
    return (struct alert){
        ALERT_GAP, .incomplete = true,
        .clause = ending->unwatched[UNWATCHED_EVENTS] ? "part of the recording was lost" : NULL};
}

static struct alert about_children(struct arena *arena, const struct process_ending *ending)
{
    (void)arena;
    return (struct alert){ALERT_GAP, .incomplete = true,
                          .clause = ending->unwatched[UNWATCHED_CHILDREN]
                                        ? "a child process could not record its imports"
                                        : NULL};
}

static struct alert about_status(struct arena *arena, const struct process_ending *ending)
{
    struct alert alert = {.kind = ALERT_STATUS};
    if (ending->error || ending->signal || ending->never_ran)
        return alert;
    int own_status = ending->dismissed ? 0 : ending->own_status;
    if (ending->command_status)
        alert.clause =
            arena_printf(arena, "the command exited with status %d", ending->command_status);
    else if (own_status && ending->kind == ENDING_STOPPED)
        alert.clause = "an exception ended the traced block";
    else if (own_status)
        alert.clause = arena_printf(arena, "%s exited with status %d", subject_of(ending->process),
                                    own_status);
    return alert;
}

alert_source *const alert_sources[] = {
    about_deadlock, about_death, about_recording, about_losses, about_children, about_status, NULL};

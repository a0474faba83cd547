#include "analysis/evidence/ending.h"
#include "analysis/phase.h"

#include <signal.h>
#include <string.h>

#include "analysis/evidence/exceptions.h"

const char *const ending_names[ENDING_COUNT] = {
    [ENDING_FINISHED] = "finished",
    [ENDING_EXCEPTION] = "exception",
    [ENDING_SIGNAL] = "signal",
    [ENDING_INTERRUPTED] = "interrupted",
    [ENDING_UNKNOWN] = "unknown",
    [ENDING_EXEC_TRACED] = "exec",
    [ENDING_EXEC_UNTRACED] = "exec-untraced",
    [ENDING_EXEC_OTHER] = "exec-other",
    [ENDING_STOPPED] = "stopped",
    [ENDING_CUT_SHORT] = "cut-short",
};

const char *const unwatched_names[UNWATCHED_COUNT] = {
    [UNWATCHED_EFFECTS] = "effects",
    [UNWATCHED_UNCAUGHT] = "uncaught",
    [UNWATCHED_HITS] = "hits",
    [UNWATCHED_PROBES] = "probes",
    [UNWATCHED_EVENTS] = "events",
    [UNWATCHED_HOOKS] = "hooks",
    [UNWATCHED_LOG] = "log",
    [UNWATCHED_CHILDREN] = "children",
    [UNWATCHED_REGISTERED] = "registered",
    [UNWATCHED_STEPS] = "steps",
};

static bool ended_by(const struct process *process, const char *reason)
{
    return process->end_reason && strcmp(process->end_reason, reason) == 0;
}

static bool governor_ended(const struct process *process)
{
    /* The sentence is all that tells the governor's last resort from its milder rules. */
    for (size_t i = 0; i < process->note_count; i++)
        if (arg_is(process->notes[i].args, KEY_KIND, NOTE_GOVERNOR) &&
            strstr(arg_text_or(process->notes[i].args, KEY_MESSAGE, ""), "removed all the probes"))
            return true;
    return false;
}

static void find_unwatched(const struct process *process, bool *unwatched)
{
    unwatched[UNWATCHED_LOG] = process_is_log(process);
    unwatched[UNWATCHED_EFFECTS] = !arg_flag(process->header, KEY_AUDIT);
    /* Hooks that write no identity did not look in sys.modules, or in sys for an exception. */
    bool looks_in_sys = arg_is(process->header, KEY_RECORDER, RECORDER_HOOK) &&
                        arg_text(process->header, KEY_IDENTITY);
    unwatched[UNWATCHED_UNCAUGHT] = unwatched[UNWATCHED_EFFECTS] && !looks_in_sys;
    unwatched[UNWATCHED_REGISTERED] = !looks_in_sys;
    unwatched[UNWATCHED_STEPS] = arg_is(process->header, KEY_DETAIL, DETAIL_MODULES);
    unwatched[UNWATCHED_HITS] = arg_is(process->header, KEY_HITS, HITS_NONE);
    for (size_t i = 0; i < process->note_count; i++) {
        const struct args *note = process->notes[i].args;
        unwatched[UNWATCHED_PROBES] |= arg_is(note, KEY_KIND, NOTE_GOVERNOR);
        unwatched[UNWATCHED_EVENTS] |= arg_is(note, KEY_KIND, NOTE_LOST_EVENTS);
        unwatched[UNWATCHED_CHILDREN] |= arg_is(note, KEY_KIND, NOTE_LOST_CHILD);
        unwatched[UNWATCHED_HOOKS] |=
            arg_is(note, KEY_KIND, NOTE_BLIND_SPOT) && !process_is_log(process);
    }
}

/* On the main thread if that has one. A span is also unfinished where only its end was lost. */
static const struct span *last_importing(const struct process *process)
{
    const struct span *found = NULL;
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        if (span->unfinished && span->category == CATEGORY_MODULE && !span->inherited &&
            span->end_ns == process->end_ns &&
            (!found || found->track == span->track || span->track->id == process->pid))
            found = span;
    }
    return found;
}

/* runpy then exits with a message, and raises nothing. Its search is the last outside any import.
 */
static bool found_nothing_to_run(const struct process *process)
{
    bool found = false;
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        if (arg_is(span->args, KEY_IMPORTER, "__main__"))
            return false;
        if (span->category == CATEGORY_FINDER && !span->parent)
            found = arg_flag(span->args, KEY_FOUND);
    }
    return !found && process_has_steps(process) &&
           string_list_has(arg_list(process->header, KEY_ARGV), "-m");
}

/* Only a Python that another program embeds has no command line. What that program imports or runs
 * itself has no site, and the load is over when the last of those is. */
static void measure_embedded_load(struct process_ending *ending)
{
    const struct process *process = ending->process;
    if (arg_list(process->header, KEY_ARGV)->count || process_is_log(process))
        return;
    const struct span *first = NULL;
    int64_t in_spans_ns = 0;
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        if (span->parent || span->track->id != process->pid)
            continue;
        first = first ?: span;
        in_spans_ns += span->end_ns - span->start_ns;
        bool imports = span->category == CATEGORY_IMPORT && !arg_text(span->args, KEY_FILE) &&
                       !arg_is(span->args, KEY_RESULT, RESULT_HIT);
        if (imports || (span->category == CATEGORY_MODULE && !span_is_registered(span))) {
            ending->load_ns = span->end_ns - first->start_ns;
            ending->untimed_ns = ending->load_ns - in_spans_ns;
        }
    }
}

static enum ending_kind kind_of(const struct process_ending *ending, bool has_successor)
{
    const struct process *process = ending->process;
    int signal = ending->signal;
    if (ended_by(process, END_EXEC))
        return has_successor                             ? ENDING_EXEC_TRACED
               : arg_flag(process->end, KEY_RUNS_PYTHON) ? ENDING_EXEC_UNTRACED
                                                         : ENDING_EXEC_OTHER;
    if (ended_by(process, END_SIZE_LIMIT) || ending->write_problem || governor_ended(process))
        return ENDING_CUT_SHORT;
    if (ending->error)
        return strcmp(ending->error, "KeyboardInterrupt") ? ENDING_EXCEPTION : ENDING_INTERRUPTED;
    if (signal)
        return signal == SIGINT || signal == SIGTERM || signal == SIGHUP ? ENDING_INTERRUPTED
                                                                         : ENDING_SIGNAL;
    if (ended_by(process, END_STOP) || ended_by(process, END_DETACH))
        return ENDING_STOPPED;
    return process->end_reason ? ENDING_FINISHED : ENDING_UNKNOWN;
}

static struct process_ending ending_of(const struct process *process, bool has_successor)
{
    const struct process *whole = process_with_spans(process);
    struct process_ending ending = {.process = process,
                                    .status = -1,
                                    .error = arg_text(process->uncaught, KEY_ERROR),
                                    .fatal = import_that_raised_uncaught(whole),
                                    .exec_target = arg_text(process->end, KEY_TARGET),
                                    .last_failed = import_that_failed_last(whole),
                                    .importing = last_importing(whole)};
    find_unwatched(process, ending.unwatched);
    measure_embedded_load(&ending);
    ending.write_problem = arg_text(process->end, KEY_MESSAGE);
    ending.command_status = (int)arg_number(process->run, KEY_STATUS);
    ending.own_status = (int)arg_number(process->end, KEY_STATUS);
    ending.wrapped = arg_flag(process->run, KEY_WRAPPED);
    if (arg_find(process->run, KEY_STATUS) && !ending.wrapped) {
        ending.status = ending.command_status;
        ending.signal = (int)arg_number(process->run, KEY_SIGNAL);
    }
    /* Python leaves with 1 after an exception, so the status can stand in for the sight of it. */
    if (ending.unwatched[UNWATCHED_UNCAUGHT] && !ending.error && ending.command_status == 1 &&
        ended_by(process, END_EXIT) && (ending.fatal = ending.last_failed))
        ending.error = import_error_type(ending.fatal);
    ending.kind = kind_of(&ending, has_successor);
    ending.never_ran =
        ending.kind == ENDING_FINISHED && ending.status == 1 && found_nothing_to_run(whole);
    return ending;
}

bool ending_is_failure(const struct process_ending *ending)
{
    return ending->error || ending->command_status || ending->own_status;
}

/* A worker may answer the signal with KeyboardInterrupt or a failing status. Where the parent
 * failed too, as after a timeout, the place where its child was stopped may be the cause. */
static bool was_dismissed(const struct process_ending *ending, const struct process_ending *all)
{
    const struct children *children = &ending->children;
    if (!children->told_by || ending_is_failure(&all[children->told_by->index]))
        return false;
    return ending->kind == ENDING_UNKNOWN ||
           ((ending->kind == ENDING_FINISHED || ending->kind == ENDING_INTERRUPTED) &&
            children->told_to_end_ns <= ending->process->end_ns);
}

struct process_ending *endings_find(struct arena *arena, const struct trace *trace)
{
    struct process_ending *endings = arena_array(arena, trace->process_count, sizeof *endings);
    const struct children *children = children_judge(arena, trace);
    struct lookup next_with_pid = {0};
    for (size_t i = trace->process_count; i-- > 0;) {
        struct process *process = trace->processes[i];
        /* An exec keeps the identity, where two runs in containers share only the pid. */
        struct lookup_key pid = {(uintptr_t)process->pid,
                                 (uintptr_t)arg_text(process->header, KEY_IDENTITY), 0};
        const struct process *next = lookup_get(&next_with_pid, pid);
        endings[i] = ending_of(process, next && !arg_flag(next->header, KEY_FORKED));
        endings[i].children = children[i];
        lookup_put(&next_with_pid, pid, process);
    }
    lookup_free(&next_with_pid);
    size_t ended_unrecorded = 0;
    for (size_t i = 0; i < trace->process_count; i++) {
        endings[i].dismissed = was_dismissed(&endings[i], endings);
        endings[i].lacks_siblings =
            arg_number(trace->processes[i]->run, KEY_COUNT) > (int64_t)trace->process_count;
        ended_unrecorded += children[i].ended_unrecorded;
    }
    /* A worker can be ended between creating its file and writing to it. */
    if (trace->process_count)
        endings[0].has_empty_sibling = trace->skipped_files > ended_unrecorded;
    return endings;
}

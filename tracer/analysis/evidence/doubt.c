#include "analysis/evidence/doubt.h"

#include <inttypes.h>

/* The probes and the first release do not note who sent a signal, so a kill may be a pool's. */
static bool notes_signals(const struct process *process)
{
    return arg_is(process->header, KEY_RECORDER, RECORDER_HOOK) &&
           arg_flag(process->header, KEY_REDACTED);
}

const char *doubt_find(struct arena *arena, const struct process_ending *ending)
{
    const struct process *process = ending->process;
    int64_t files = arg_number(process->run, KEY_COUNT);
    if (ending->unwatched[UNWATCHED_LOG])
        return "an -X importtime log shows neither how the program ended nor what "
               "importlib.import_module loaded";
    if (ending->lacks_siblings)
        return arena_printf(arena,
                            "this is one of the run's %" PRId64
                            " files, which 'run -o DIRECTORY/' would keep together",
                            files);
    if (ending->command_status)
        return arena_printf(arena, "the command ended with status %d", ending->command_status);
    if (ending->has_empty_sibling)
        return "the trace of a process is empty";
    /* A child that runs on has an alert, unless it is one that outlives every healthy program. */
    if (ending->dismissed ||
        (process->parent && (process->is_running || !notes_signals(process->parent))))
        return NULL;
    if (ending->kind == ENDING_INTERRUPTED)
        return process->parent ? "a child process was interrupted" : "the program was interrupted";
    if (ending->kind == ENDING_UNKNOWN && ending->status != 0)
        return process->parent ? "a child process was killed, or crashed"
                               : "the program was killed, or is still running";
    return NULL;
}

#include "analysis/evidence/doubt.h"

#include <inttypes.h>

static const char *about_process(struct arena *arena, const struct process_ending *ending,
                                 size_t process_count)
{
    const struct process *process = ending->process;
    int64_t files = arg_number(process->run, KEY_COUNT);
    if (ending->unwatched[UNWATCHED_LOG])
        return "an -X importtime log shows neither how the program ended nor what "
               "importlib.import_module loaded";
    if (files > (int64_t)process_count)
        return arena_printf(arena,
                            "this is one of the run's %" PRId64
                            " files, which 'run -o DIRECTORY/' would keep together",
                            files);
    if (ending->command_status)
        return arena_printf(arena, "the command ended with status %d", ending->command_status);
    /* How a child ends is its parent's business: pools kill their workers. */
    if (process->parent)
        return NULL;
    if (ending->kind == ENDING_INTERRUPTED)
        return "the program was interrupted";
    if (ending->kind == ENDING_UNKNOWN && ending->status != 0)
        return "the program was killed, or is still running";
    return NULL;
}

const char *doubt_find(struct arena *arena, const struct evidence *evidence,
                       const struct trace *trace)
{
    for (size_t i = 0; i < evidence->alerts.count; i++)
        if (evidence->alerts.items[i]->kind == ALERT_STATUS)
            return arena_printf(arena, "%s", evidence->alerts.items[i]->clause);
    for (size_t i = 0; i < evidence->process_count; i++) {
        const char *clause = about_process(arena, &evidence->endings[i], trace->process_count);
        if (clause)
            return clause;
    }
    return trace->skipped_files ? "the trace of a process is empty" : NULL;
}

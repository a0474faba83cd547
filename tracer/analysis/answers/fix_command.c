#include "analysis/answers/fix_command.h"

#include <inttypes.h>
#include <string.h>

/* Half of what `fix` allows a run by default. */
static const int64_t LONG_RUN_US = 15000000;

enum lifetime {
    EXITS,
    RUNS_UNTIL_STOPPED,
    NOT_KNOWN
};

/* A server handles the signal and leaves with status 0, so only `run` can tell it from a script. */
static enum lifetime lifetime_of(const struct process_ending *ending)
{
    const struct args *run = ending->process->run;
    if (arg_flag(run, KEY_INTERRUPTED) || ending->kind == ENDING_INTERRUPTED)
        return RUNS_UNTIL_STOPPED;
    return arg_find(run, KEY_INTERRUPTED) && !ending->wrapped && !ending->signal ? EXITS
                                                                                 : NOT_KNOWN;
}

struct fix_command fix_command_for(struct arena *arena, const struct analysis *analysis,
                                   const char *traced)
{
    const struct process *process = analysis->profile.processes[0];
    enum lifetime lifetime = lifetime_of(evidence_of(&analysis->evidence, process));
    int64_t lifetime_us = arg_number(process->run, KEY_LIFETIME_US);
    const char *option = "";
    if (lifetime == RUNS_UNTIL_STOPPED)
        option = " --until '" REDACTED "'";
    else if (lifetime == EXITS && lifetime_us > LONG_RUN_US)
        option = arena_printf(arena, " --timeout %" PRId64, 2 * (lifetime_us / 1000000 + 1));

    struct fix_command command = {
        .text = arena_printf(arena, "importtrace fix%s -o faster.diff -- %s", option, traced)};
    if (lifetime != EXITS)
        ARENA_APPEND(arena, command.notes, command.note_count,
                     lifetime == RUNS_UNTIL_STOPPED
                         ? "The command ran until it was stopped. After `--until`, put text that "
                           "it prints once it has loaded your code."
                         : "If the command does not exit by itself, add `--until` with text that "
                           "it prints once it has loaded your code.");
    if (strstr(traced, REDACTED))
        ARENA_APPEND(arena, command.notes, command.note_count,
                     "A trace does not keep the values of arguments, so put yours in place of "
                     "each " REDACTED " after `--`.");
    return command;
}

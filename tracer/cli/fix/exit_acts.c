#include "cli/fix/exit_acts.h"

#include <string.h>

#include "cli/command.h"

void exit_acts_add(struct exit_acts *acts, const struct act *act)
{
    acts->is_over |= strcmp(basename(act->target), "request.reply") == 0;
    if (acts->is_over)
        return;
    bool is_exiting = false;
    for (size_t i = 0; i < acts->pid_count; i++)
        is_exiting |= acts->pids[i] == act->pid;
    if (strcmp(basename(act->target), "importtrace-exiting") == 0)
        ARENA_APPEND(command_arena, acts->pids, acts->pid_count, act->pid);
    else if (is_exiting)
        ARENA_APPEND(
            command_arena, acts->acts, acts->count,
            (struct act){act->pid, act->verb, arena_printf(command_arena, "%s", act->target)});
}

/* With a NULL `target`, whatever their target. */
static size_t count_of(const struct exit_acts *acts, const char *verb, const char *target)
{
    size_t count = 0;
    for (const struct act *act = acts->acts; act < acts->acts + acts->count; act++)
        count += strcmp(act->verb, verb) == 0 && (!target || strcmp(act->target, target) == 0);
    return count;
}

const struct act *exit_acts_lost(const struct exit_acts *usual, const struct exit_acts *fast)
{
    for (size_t i = 0; i < usual->count; i++) {
        const struct act *act = &usual->acts[i];
        if (count_of(usual, act->verb, NULL) > count_of(fast, act->verb, NULL) &&
            count_of(usual, act->verb, act->target) > count_of(fast, act->verb, act->target))
            return act;
    }
    return NULL;
}

/* What a Python does to the world outside it, from the point where --fast-exit calls gc.freeze, or
 * during a collection that a server is asked for. _trial/startup.py opens a file at each end. */
#ifndef IMPORTTRACE_CLI_FIX_EXIT_ACTS_H
#define IMPORTTRACE_CLI_FIX_EXIT_ACTS_H

#include <stdbool.h>
#include <stddef.h>

#include "cli/fix/write_watch.h"

struct exit_acts {
    bool is_over;
    int *pids; /* of the processes that have reached that point */
    size_t pid_count;
    struct act *acts;
    size_t count;
};

/* Takes in any act of the command. */
void exit_acts_add(struct exit_acts *acts, const struct act *act);

/* An act of `usual` that `fast` lacks, or NULL. Acts are counted by their verb, since the names of
 * temporary files differ between runs. */
const struct act *exit_acts_lost(const struct exit_acts *usual, const struct exit_acts *fast);

#endif

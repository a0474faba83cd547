#include "analysis/evidence/crash.h"

#include <signal.h>

/* SIGKILL comes from outside, as after a timeout, and the times then show what was slow. */
static bool died_of_import(const struct process_ending *ending)
{
    return (ending->kind == ENDING_EXCEPTION && ending->fatal) || ending->never_ran ||
           (ending->kind == ENDING_SIGNAL && ending->signal != SIGKILL && ending->importing);
}

bool crashed_in_import(const struct evidence *evidence)
{
    bool died = false, failed = ending_is_failure(&evidence->endings[0]);
    for (size_t i = 0; i < evidence->process_count; i++) {
        died |= died_of_import(&evidence->endings[i]);
        failed |= evidence->endings[i].command_status != 0;
    }
    return died && failed;
}

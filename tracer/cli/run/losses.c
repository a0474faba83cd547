#include "cli/run/losses.h"

#include <errno.h>
#include <string.h>

#include "base/paths.h"
#include "cli/command.h"
#include "trace/write/disk_room.h"

struct losses losses_collect(int listener)
{
    struct losses losses = {0};
    for (struct unrecorded report; unrecorded_next(listener, &report);)
        if (!losses_find(losses, report.pid))
            ARENA_APPEND(command_arena, losses.items, losses.count, report);
    return losses;
}

const struct unrecorded *losses_find(struct losses losses, pid_t pid)
{
    for (size_t i = 0; i < losses.count; i++)
        if (losses.items[i].pid == pid)
            return &losses.items[i];
    return NULL;
}

const char *loss_advice(const struct unrecorded *loss)
{
    if (TEXT_IS_ONE_OF(loss->problem, strerror(EACCES), strerror(EPERM)))
        return "If it runs as another user, give -o a folder that this user can write to.";
    if (TEXT_IS_ONE_OF(loss->problem, strerror(ENOSPC), strerror(EDQUOT), PROBLEM_DISK_NEARLY_FULL))
        return "Free some space, or give -o a folder on another disk.";
    if (strcmp(loss->problem, strerror(EFBIG)) == 0)
        return "Raise the limit on the size of files (ulimit -f).";
    if (TEXT_IS_ONE_OF(loss->problem, strerror(EMFILE), strerror(ENFILE)))
        return "Raise the limit on open files (ulimit -n).";
    return "Give -o a folder that the program can write to, and otherwise leaves alone.";
}

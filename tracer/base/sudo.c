#include "base/sudo.h"

#include <grp.h>
#include <limits.h>
#include <pthread.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct call {
    bool (*action)(void *context);
    void *context;
    uid_t user;
    gid_t group;
    bool succeeded;
};

/* Uses bare system calls, which change the ids of this thread alone. libc's wrappers would change
 * those of every thread. */
static void *call_as_user(void *context)
{
    static gid_t groups[NGROUPS_MAX];
    struct call *call = context;
    const struct passwd *account = getpwuid(call->user);
    int count = NGROUPS_MAX;
    if (!account || getgrouplist(account->pw_name, call->group, groups, &count) < 0)
        count = 0;
    call->succeeded = syscall(SYS_setgroups, count, groups) == 0 &&
                      syscall(SYS_setresgid, -1, call->group, -1) == 0 &&
                      syscall(SYS_setresuid, -1, call->user, -1) == 0 &&
                      call->action(call->context);
    return NULL;
}

bool as_sudo_user(bool (*action)(void *context), void *context)
{
    const char *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");
    if (geteuid() != 0 || !user || !group)
        return false;
    struct call call = {action, context, strtoul(user, NULL, 10), strtoul(group, NULL, 10), false};
    pthread_t thread;
    if (pthread_create(&thread, NULL, call_as_user, &call) == 0)
        pthread_join(thread, NULL);
    return call.succeeded;
}

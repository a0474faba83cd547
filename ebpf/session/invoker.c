#include "ebpf/session/invoker.h"

#include <stdlib.h>
#include <sys/fsuid.h>
#include <unistd.h>

bool create_for_invoker(bool (*create)(void *context), void *context, const struct trace_file *file)
{
    const char *user_text = getenv("SUDO_UID"), *group_text = getenv("SUDO_GID");
    if (geteuid() != 0 || !user_text || !group_text)
        return create(context);
    uid_t user = (uid_t)strtoul(user_text, NULL, 10);
    gid_t group = (gid_t)strtoul(group_text, NULL, 10);
    setfsgid(group);
    setfsuid(user);
    bool created = create(context);
    setfsuid(0);
    setfsgid(getegid());
    if (created || !create(context))
        return created;
    /* Some file systems have no owners. The trace is good all the same. */
    (void)!fchown(file->descriptor.number, user, group);
    return true;
}

/* A daemon may close every descriptor and then drop root, after which no file can be opened. */
#include "hook/intercept/hooks.h"

static PyObject *on_drop(const struct call *call)
{
    recorder_secure_file();
    return call_through(call);
}

HOOK(set_uid, on_drop, "posix", "setuid", .optional = true);
HOOK(set_effective_uid, on_drop, "posix", "seteuid", .optional = true);
HOOK(set_both_uids, on_drop, "posix", "setreuid", .optional = true);
HOOK(set_all_uids, on_drop, "posix", "setresuid", .optional = true);
HOOK(change_root, on_drop, "posix", "chroot", .optional = true);

/* The program may have replaced sys.excepthook, and may then wait for its threads for ever or kill
 * itself. So the exception is looked for on each way out, and not only at the exit. It is
 * missed if the program's hook hangs or crashes before it calls Python's. */
#include "hook/ending.h"
#include "hook/intercept/hooks.h"

/* With no frame, the caller is the interpreter, or a program that embeds it. */
static PyObject *on_excepthook(const struct call *call)
{
    if (frame_current())
        ending_look_for_uncaught();
    else if (PyVectorcall_NARGS(call->nargsf) == 3)
        ending_record_uncaught(call->args[1], call->args[2]);
    return call_through(call);
}

static PyObject *on_way_out(const struct call *call)
{
    ending_look_for_uncaught();
    return call_through(call);
}

HOOK(excepthook, on_excepthook, "sys", "__excepthook__", .own_name = "excepthook",
     .optional = true);
HOOK(wait_for_threads, on_way_out, "threading", "_shutdown", .optional = true);
HOOK(abort_process, on_way_out, "posix", "abort", .optional = true);

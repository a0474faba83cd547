/* Follows the lines and calls of one run of a module's or a class's code: with sys.monitoring
 * from 3.12, and with a trace function before. It displaces no other tool. */
#ifndef IMPORTTRACE_HOOK_COMPAT_WATCH_H
#define IMPORTTRACE_HOOK_COMPAT_WATCH_H

#include "hook/compat/compat.h"

struct watch;

/* Those that give false want no more events from that place in the code. */
struct watch_events {
    struct watch *(*current)(void); /* of the innermost span, or NULL */
    bool (*line)(struct watch *watch, int line);
    /* `callable` may be a code object, which then comes with its globals. */
    bool (*call)(struct watch *watch, PyObject *callable, PyObject *globals);
    bool (*call_ended)(struct watch *watch); /* if there was one */
    void (*lost)(struct watch *watch, const char *why);
};

/* Set the code, and zero the rest. */
struct watch {
    PyCodeObject *code;

    PyCodeAddressRange range; /* where events come by instruction */

    struct watch *next; /* the thread's one before it */
    int pauses;
    bool is_rerun;

    const void *frame, *inner_frame; /* from here on, for a trace function */
    bool in_builtin, may_profile, is_lost;
};

static inline void watch_unlink(struct watch **link, const struct watch *watch)
{
    while (*link && *link != watch)
        link = &(*link)->next;
    if (*link)
        *link = (*link)->next;
}

/* Once in each interpreter, before the rest. */
void watch_prepare(const struct watch_events *wanted);

/* Gives NULL, or a sentence that says why it cannot be done. Only then is there nothing to end. */
const char *watch_begin(struct watch *watch);
void watch_end(struct watch *watch);

/* Add 1 before other code runs for long, and -1 after it. A trace function would slow it. */
void watch_pause(struct watch *watch, int change);

/* Gives back what watch_prepare took. */
void watch_release(void);

#endif

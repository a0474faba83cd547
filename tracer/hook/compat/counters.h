/* Which instructions have run, as told by the counters that CPython keeps to specialise hot code.
 * From 3.12 each lookup has one. Before that, there is one for each function. */
#ifndef IMPORTTRACE_HOOK_COMPAT_COUNTERS_H
#define IMPORTTRACE_HOOK_COMPAT_COUNTERS_H

#include "hook/compat/compat.h"

enum {
    MOST_CHAINED_NAMES = 8
};

/* A global name and the attributes that are taken from it at once, as in `os.path.join`. */
struct global_read {
    PyObject *names[MOST_CHAINED_NAMES]; /* borrowed */
    size_t count;
    int line;
    bool is_sure; /* false if the counters cannot tell whether it ran */
};

typedef void read_visitor(const struct global_read *read, void *context);

/* Visits the reads that ran or may have run, in this code but not in the code nested in it.
 * `is_body` is for code that runs when its module does. */
void counters_visit_reads(PyCodeObject *code, bool is_body, read_visitor *visit, void *context);

enum {
    DIGEST_UNKNOWN
};

/* Changes when more of the code runs, unless it is DIGEST_UNKNOWN. It is much quicker than a visit.
 */
uint64_t counters_digest(PyCodeObject *code);

/* Attaches a pointer to a code object, without keeping the object alive. `on_free` gets the pointer
 * while the dying object is still whole, and may also get NULL. It must always be the same
 * function. Only the main interpreter's code can have one. */
bool code_attach(PyCodeObject *code, void *data, freefunc on_free);
void *code_attached(PyCodeObject *code);

/* Guards what is attached. With a GIL, that does: the holder must not release it. */
void attachments_lock(void);
void attachments_unlock(void);

#endif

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
    bool is_sure;        /* false if the counters cannot tell whether it ran */
    bool only_sets_item; /* as in `name()[key] = value` */
};

typedef void read_visitor(const struct global_read *read, void *context);

enum code_kind {
    CODE_FUNCTION,
    CODE_BODY,  /* runs when its module does */
    CODE_COPIED /* a function of which a copy may have run, with counters of its own */
};

/* Visits the reads that ran or may have run, in this code but not in the code nested in it. */
void counters_visit_reads(PyCodeObject *code, enum code_kind kind, read_visitor *visit,
                          void *context);

/* Visits the reads of what a function's own imports bind, whether or not they ran. Each starts with
 * the name that was imported, and not its alias. That name alone means that the value is passed on.
 */
void counters_visit_local_reads(PyCodeObject *code, read_visitor *visit, void *context);

/* Grows when the code is copied, as by `code.replace()`, since a copy shares these parts. */
struct code_shares {
    Py_ssize_t names, lines;
};

struct code_shares code_shares(PyCodeObject *code);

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

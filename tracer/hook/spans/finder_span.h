/* The `finder` span: one call of a meta-path finder, a path hook or a path-entry finder. */
#ifndef IMPORTTRACE_HOOK_SPANS_FINDER_SPAN_H
#define IMPORTTRACE_HOOK_SPANS_FINDER_SPAN_H

#include "hook/spans/spans.h"

enum finder_role {
    FINDER_META,
    FINDER_HOOK,
    FINDER_ENTRY
};

struct finder_call {
    enum finder_role role;
    bool found, portion;
    struct frame *loop;      /* importlib's frame that calls one finder after another */
    Py_ssize_t position;     /* a hook's index, or the namespace portions found before an entry */
    Py_ssize_t shared_until; /* the index after the last hook that shares this span */
};

/* The span stays open after the hook that opens it returns. `module` and `entry` may be NULL. */
struct span *finder_open(struct span *scope, enum finder_role role, PyObject *finder,
                         PyObject *module, PyObject *entry);

/* NULL unless the span is a finder's with that role. Accepts NULL. */
struct finder_call *finder_call_of(struct span *span, enum finder_role role);

#endif

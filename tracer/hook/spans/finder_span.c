#include "hook/spans/finder_span.h"

#include "hook/peek.h"
#include "hook/spans/failure.h"

#define CALL(span) SPAN_DETAIL(struct finder_call, span)
#define FINDER(span) ((span)->held[0])
#define MODULE_NAME(span) ((span)->held[1])
#define ENTRY(span) ((span)->held[2])

static void start_row(struct writer *writer, struct span *span, struct row_times times)
{
    static const char *const roles[] = {
        [FINDER_META] = ROLE_META, [FINDER_HOOK] = ROLE_HOOK, [FINDER_ENTRY] = ROLE_ENTRY};
    enum finder_role role = CALL(span)->role;
    rows_finder(writer, times, peek_keyed_type_name(FINDER(span)), roles[role],
                peek_keyed(MODULE_NAME(span)), peek_keyed(ENTRY(span)));
    if (role != FINDER_HOOK && !peek_has_method(FINDER(span), NAME("find_spec")))
        writer_flag(writer, KEY_LEGACY, peek_has_method(FINDER(span), NAME("find_module")));
}

SELDOM static void write_sharers(struct writer *writer, const struct finder_call *call)
{
    writer_list(writer, KEY_ALSO);
    for (Py_ssize_t i = call->position + 1; i < call->shared_until; i++) {
        OWNED hook = peek_item(PySys_GetObject("path_hooks"), i);
        writer_item(writer, peek_type_name(hook));
    }
    writer_list_done(writer);
}

static void write_outcome(struct writer *writer, struct span *span, struct failure failure)
{
    const struct finder_call *call = CALL(span);
    writer_flag(writer, KEY_FOUND, call->found);
    writer_flag(writer, KEY_PORTION, call->portion);
    if (call->shared_until > call->position + 1)
        write_sharers(writer, call);
    /* ImportError is only a path hook's way to say no. */
    if (call->role != FINDER_HOOK || !PyErr_GivenExceptionMatches(failure.type, PyExc_ImportError))
        failure_write_type(writer, span, failure);
}

static const struct span_kind finder_kind = {
    CATEGORY_FINDER,
    .start_row = start_row,
    .write_outcome = write_outcome,
};

struct span *finder_open(struct span *scope, enum finder_role role, PyObject *finder,
                         PyObject *module, PyObject *entry)
{
    struct span *span = span_leave_open(scope, &finder_kind, NO_TEXT);
    FINDER(span) = Py_NewRef(finder);
    MODULE_NAME(span) = Py_XNewRef(module);
    ENTRY(span) = Py_XNewRef(entry);
    *CALL(span) = (struct finder_call){.role = role};
    return span;
}

INLINED struct finder_call *finder_call_of(struct span *span, enum finder_role role)
{
    return span_is(span, &finder_kind) && CALL(span)->role == role ? CALL(span) : NULL;
}

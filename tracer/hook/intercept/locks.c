#include "hook/intercept/locks.h"

#include "hook/peek.h"
#include "hook/spans/module_span.h"

/* The global lock does not tell who holds it, and a module's can be taken just after we look. */
enum {
    SURELY_WAITED_NS = 500000
};

static const struct span_kind lock_kind = {.category = CATEGORY_LOCK};

static bool is_only_thread(void)
{
    PyThreadState *first = PyInterpreterState_ThreadHead(PyInterpreterState_Get());
    return first == PyThreadState_Get() && !PyThreadState_Next(first);
}

PyObject *lock_call_timing_wait(const struct call *call, struct span *parent, PyObject *name,
                                bool known_to_wait)
{
    if (!known_to_wait && is_only_thread())
        return call_through(call);
    struct span *span = span_open(parent, &lock_kind, is_string(name) ? peek_text(name) : TEXT(""));
    span->held[0] = Py_XNewRef(name);
    span->flush_at_close = known_to_wait;
    if (known_to_wait)
        span_publish(span);
    PyObject *result = call_through(call);
    if (span->written_in || writer_now_ns() - span->start_ns >= SURELY_WAITED_NS)
        span_close(span);
    else
        span_discard(span);
    return result;
}

static PyObject *on_module_lock_acquire(const struct call *call)
{
    PyObject *lock = call_argument(call, 0, TEXT("self"));
    OWNED owner = peek_attribute(lock, NAME("owner"));
    OWNED name = peek_attribute(lock, NAME("name"));
    /* gevent makes the owner a greenlet's id, so ask only whether this import is the holder. */
    struct span *parent = span_current();
    bool held_by_another =
        is_something(owner) && !(PyLong_CheckExact(owner) &&
                                 PyLong_AsUnsignedLongMask(owner) == PyThread_get_thread_ident());
    for (struct span *span = parent; held_by_another && span; span = span->parent)
        held_by_another = span->module != span || !peek_same_text(module_name(span), name);
    return lock_call_timing_wait(call, parent, name, held_by_another);
}

HOOK(module_lock_acquire, on_module_lock_acquire, BOOTSTRAP, "_ModuleLock.acquire");

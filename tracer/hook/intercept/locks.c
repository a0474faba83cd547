#include "hook/intercept/locks.h"

#include "hook/peek.h"
#include "hook/spans/module_span.h"

/* A lock can be taken just after we look, and C code takes the global one unseen. */
enum {
    SURELY_WAITED_NS = 500000
};

enum {
    KNOWN_THREADS = 509
};

/* A module's lock names its owner as Python does. The trace needs the kernel's id. */
static struct {
    _Atomic unsigned long ident;
    _Atomic pid_t id;
} threads[KNOWN_THREADS];

static _Atomic pid_t global_holder;
static atomic_uint global_held_in;
static _Thread_local struct thread {
    pid_t id;
    unsigned generation, global_depth;
} own;

SELDOM static void introduce_thread(void)
{
    own = (struct thread){gettid(), recorder_generation(), 0};
    unsigned long ident = PyThread_get_thread_ident();
    threads[ident % KNOWN_THREADS].id = own.id;
    threads[ident % KNOWN_THREADS].ident = ident;
}

__attribute__((noinline)) static struct thread *this_thread(void)
{
    struct thread *thread = &own;
    if (thread->generation != recorder_generation())
        introduce_thread();
    return thread;
}

static pid_t thread_with_ident(PyObject *owner)
{
    unsigned long ident = owner && PyLong_CheckExact(owner) ? PyLong_AsUnsignedLongMask(owner) : 0;
    return threads[ident % KNOWN_THREADS].ident == ident ? threads[ident % KNOWN_THREADS].id : 0;
}

static void write_holder(struct writer *writer, struct span *span)
{
    if (*SPAN_DETAIL(pid_t, span))
        writer_integer(writer, KEY_HOLDER, *SPAN_DETAIL(pid_t, span));
}

static const struct span_kind lock_kind = {CATEGORY_LOCK, .write_start = write_holder};

__attribute__((noinline)) static PyObject *call_timing_wait(const struct call *call,
                                                            struct span *parent, PyObject *name,
                                                            bool known_to_wait, pid_t holder)
{
    struct span *span = span_open(parent, &lock_kind, is_string(name) ? peek_text(name) : TEXT(""));
    span->held[0] = Py_XNewRef(name);
    *SPAN_DETAIL(pid_t, span) = holder;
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

PyObject *global_lock_acquire(const struct call *call, struct span *parent)
{
    struct thread *thread = this_thread();
    pid_t holder =
        global_held_in == recorder_generation() && !thread->global_depth ? global_holder : 0;
    PyObject *result = !holder && thread_is_alone()
                           ? call_through(call)
                           : call_timing_wait(call, parent, NULL, holder != 0, holder);
    if (result && !thread->global_depth++) {
        atomic_store_explicit(&global_holder, thread->id, memory_order_relaxed);
        atomic_store_explicit(&global_held_in, recorder_generation(), memory_order_release);
    }
    return result;
}

static PyObject *on_release_lock(const struct call *call)
{
    struct thread *thread = this_thread();
    if (thread->global_depth && !--thread->global_depth)
        atomic_store_explicit(&global_holder, 0, memory_order_relaxed);
    return call_through(call);
}

static PyObject *on_module_lock_acquire(const struct call *call)
{
    this_thread();
    PyObject *lock = call_argument(call, 0, TEXT("self"));
    OWNED owner = peek_attribute(lock, NAME("owner"));
    struct span *parent = span_current(), *import = import_around(parent);
    if (import)
        import->took_lock = true;
    /* gevent makes the owner a greenlet's id, so ask only whether this import is the holder. */
    bool held_by_another =
        is_something(owner) && !(PyLong_CheckExact(owner) &&
                                 PyLong_AsUnsignedLongMask(owner) == PyThread_get_thread_ident());
    if (!held_by_another && thread_is_alone())
        return call_through(call);
    OWNED name = peek_attribute(lock, NAME("name"));
    for (struct span *span = parent; held_by_another && span; span = span->parent)
        held_by_another = span->module != span || !peek_same_text(module_name(span), name);
    return call_timing_wait(call, parent, name, held_by_another,
                            held_by_another ? thread_with_ident(owner) : 0);
}

HOOK(module_lock_acquire, on_module_lock_acquire, BOOTSTRAP, "_ModuleLock.acquire");
HOOK(release_lock, on_release_lock, "_imp", "release_lock", .for_finders = true);

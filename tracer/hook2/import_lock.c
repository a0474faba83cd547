#include "hook2/import_lock.h"

#include <pthread.h>

#include "hook/intercept/hooks.h"

static pthread_t holder;
static pid_t holder_id;
static unsigned depth;

static void write_holder(struct writer *writer, struct span *span)
{
    writer_integer(writer, KEY_HOLDER, *SPAN_DETAIL(pid_t, span));
}

static const struct span_kind lock_kind = {CATEGORY_LOCK, .write_start = write_holder};

struct span *import_lock_begin_wait(struct span *parent)
{
    if (!depth || pthread_equal(holder, pthread_self()))
        return NULL;
    struct span *span = span_open(parent, &lock_kind, TEXT(""));
    *SPAN_DETAIL(pid_t, span) = holder_id;
    /* It may be a deadlock. */
    span_publish(span);
    span->flush_at_close = true;
    return span;
}

static _Thread_local pid_t own_id;

void import_lock_acquired(void)
{
    if (depth++)
        return;
    holder = pthread_self();
    holder_id = own_id = own_id ?: gettid();
}

void import_lock_released(void)
{
    if (depth && pthread_equal(holder, pthread_self()))
        depth--;
}

/* Python makes a new lock for a forked child. */
static void forget_in_child(void)
{
    depth = 0;
    own_id = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

static PyObject *on_acquire(const struct call *call)
{
    struct span *wait = import_lock_begin_wait(span_current());
    PyObject *result = wait ? call_and_close(call, wait) : call_through(call);
    import_lock_acquired();
    return result;
}

static PyObject *on_release(const struct call *call)
{
    import_lock_released();
    return call_through(call);
}

HOOK(acquire_lock, on_acquire, "imp", "acquire_lock");
HOOK(release_lock, on_release, "imp", "release_lock");

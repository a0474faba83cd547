/* CPython appends to the list under a mutex, and walks it without one. Our entry is static and only
 * ever the first. So a thread that stands on it as it leaves or returns still goes on to each of
 * the other hooks, once. */
#include "hook/compat/internals.h"

#include <fcntl.h>
#include <internal/pycore_runtime.h>
#include <pthread.h>
#include <sys/syscall.h>
#if PYTHON(14)
#include <internal/pycore_audit.h>
#endif

#include "hook/compat/audit_list.h"

typedef _Py_AuditHookEntry entry;

static entry ours;
static entry **head; /* NULL until the list is found */
static atomic_bool is_open, is_listed;
static unsigned holders;
static _Thread_local unsigned holds;

#if PYTHON(12)
#define COMPILED_HEAD (&_PyRuntime.audit_hooks.head)
#define LIST_TYPE __typeof__(_PyRuntime.audit_hooks)
#define MUTEX (((LIST_TYPE *)(void *)((char *)head - offsetof(LIST_TYPE, head)))->mutex)
#else
#define COMPILED_HEAD (&_PyRuntime.audit_hook_head)
#endif

/* Gives whether there is anything to unlock. Before 3.12 all interpreters share one GIL. */
static bool lock(void)
{
#if PYTHON(13)
    /* Only this thread runs by then, and another may have been stopped with the mutex. */
    if (Py_IsFinalizing())
        return false;
    PyMutex_Lock(&MUTEX);
#elif PYTHON(12)
    PyThread_acquire_lock(MUTEX, WAIT_LOCK);
#endif
    return PYTHON(12);
}

static void unlock(bool locked)
{
    if (!locked)
        return;
#if PYTHON(13)
    PyMutex_Unlock(&MUTEX);
#elif PYTHON(12)
    PyThread_release_lock(MUTEX);
#endif
}

static void set_listed(bool wanted)
{
    if (wanted && !is_listed)
        __atomic_store_n(&ours.next, *head, __ATOMIC_RELEASE);
    if (wanted != is_listed)
        __atomic_store_n(head, wanted ? &ours : ours.next, __ATOMIC_RELEASE);
    is_listed = wanted;
}

static int marker(const char *Py_UNUSED(event), PyObject *Py_UNUSED(arguments),
                  void *Py_UNUSED(data))
{
    return 0;
}

/* Through a pipe, a bad address gives an error instead of a crash. The call goes straight to the
 * kernel, since a preloaded write(), such as a sanitizer's, may read the address itself. */
static bool copy_if_readable(const int ends[2], void *copy, const void *address, size_t size)
{
    return address && syscall(SYS_write, ends[1], address, size) == (ssize_t)size &&
           read(ends[0], copy, size) == (ssize_t)size;
}

static bool leads_to_marker(const int ends[2], entry **slot)
{
    enum {
        MOST_HOOKS = 256
    };
    entry each = {0};
    if (!copy_if_readable(ends, (void *)&each.next, (void *)slot, sizeof(void *)))
        return false;
    for (int i = 0; i < MOST_HOOKS && copy_if_readable(ends, &each, each.next, sizeof each) &&
                    each.hookCFunction;
         i++)
        if (each.hookCFunction == marker)
            return true;
    return false;
}

/* A patch release may move the runtime's fields, so the list is found by what it holds. */
static entry **find_head(void)
{
    enum {
        SLOTS_OF_DRIFT = 512
    };
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return NULL;
    entry **found = NULL;
    for (ptrdiff_t i = 0; !found && i < (ptrdiff_t)2 * SLOTS_OF_DRIFT; i++) {
        entry **slot = COMPILED_HEAD + (i % 2 ? -(i + 1) / 2 : i / 2);
        if (leads_to_marker(ends, slot))
            found = slot;
    }
    close(ends[0]);
    close(ends[1]);
    return found;
}

/* It is never freed, since another thread may be standing on it. */
static bool remove_marker(void)
{
    static entry *volatile removed;
    bool locked = lock();
    entry **link = head;
    while (*link && (*link)->hookCFunction != marker)
        link = &(*link)->next;
    removed = *link;
    bool found = removed != NULL;
    if (found)
        __atomic_store_n(link, removed->next, __ATOMIC_RELEASE);
    unlock(locked);
    return found;
}

/* The other threads are gone, perhaps from the middle of a change. */
static void recount_in_child(void)
{
    holders = holds > 0;
    is_listed = *head == &ours;
    set_listed(is_listed && holders);
}

bool audit_list_prepare(Py_AuditHookFunction hook)
{
    if (is_open)
        return true;
    /* The public function lets the other hooks refuse. It may report success all the same. */
    bool added = PySys_AddAuditHook(marker, NULL) == 0;
    PyErr_Clear();
    if (added && !head && (head = find_head()))
        pthread_atfork(NULL, NULL, recount_in_child);
    ours.hookCFunction = hook;
    if (added && head && remove_marker())
        is_open = true;
    return is_open;
}

void audit_list_hold(void)
{
    if (holds && is_listed) {
        holds++;
        return;
    }
    bool locked = lock();
    holders += holds++ == 0;
    set_listed(is_open);
    unlock(locked);
}

void audit_list_release(void)
{
    if (--holds)
        return;
    bool locked = lock();
    if (!--holders)
        set_listed(false);
    unlock(locked);
}

unsigned audit_list_suspend(void)
{
    unsigned count = holds;
    if (count) {
        holds = 1;
        audit_list_release();
    }
    return count;
}

void audit_list_resume(unsigned count)
{
    if (count) {
        audit_list_hold();
        holds += count - 1;
    }
}

void audit_list_leave(void)
{
    bool locked = lock();
    set_listed(false);
    unlock(locked);
}

void audit_list_close(void)
{
    is_open = false;
    audit_list_leave();
    /* Threads that were importing never come back, though the interpreter may. */
    holders = holds > 0;
}

/* watch.h before 3.12. The thread's fields are set directly: PyEval_SetTrace would raise an audit
 * event each time. With no object beside the function, sys.gettrace() still gives None. */
#include "hook/compat/internals.h"

#include "hook/compat/watch.h"

#if !PYTHON(12)

#define DISPLACED                                                                                  \
    "Some modules have no lines, or only their first: before Python 3.12 these need the trace "    \
    "function, and another tool had it, such as coverage or a debugger."

static const struct watch_events *events;
static _Thread_local struct watch *watches; /* of all greenlets */
static _Thread_local bool is_tracing;

static int on_trace(PyObject *self, PyFrameObject *frame, int what, PyObject *argument);
static int on_profile(PyObject *self, PyFrameObject *frame, int what, PyObject *argument);

static bool is_running(const struct watch *watch)
{
    return !watch->pauses && !watch->is_lost;
}

/* Only a profile function sees calls of built-in functions. It is set for the module's own frame
 * alone. */
static void update_thread(void)
{
    PyThreadState *thread = thread_state();
    bool trace = false, profile = false;
    for (const struct watch *watch = watches; watch; watch = watch->next) {
        trace |= is_running(watch);
        profile |= is_running(watch) && watch->may_profile && !watch->inner_frame;
    }
    if (!thread->c_tracefunc || thread->c_tracefunc == on_trace)
        thread->c_tracefunc = trace ? on_trace : NULL;
    if (!thread->c_profilefunc || thread->c_profilefunc == on_profile)
        thread->c_profilefunc = profile ? on_profile : NULL;
    is_tracing = thread->c_tracefunc == on_trace;
    bool either = !thread->tracing && (thread->c_tracefunc || thread->c_profilefunc);
    thread->cframe->use_tracing = !either ? 0 : PYTHON(11) ? 255 : 1;
}

static void check_displacement(void)
{
    Py_tracefunc function = thread_state()->c_tracefunc;
    if (function == on_trace || (!function && !is_tracing))
        return;
    for (struct watch *watch = watches; watch; watch = watch->next)
        if (is_running(watch)) {
            watch->is_lost = true;
            events->lost(watch, DISPLACED);
        }
}

static bool is_comprehension(const PyCodeObject *code)
{
    return peek_equals(code->co_name, TEXT("<listcomp>")) ||
           peek_equals(code->co_name, TEXT("<dictcomp>")) ||
           peek_equals(code->co_name, TEXT("<setcomp>"));
}

static void enter_frame(struct watch *watch, PyFrameObject *frame)
{
#if PYTHON(11)
    PyCodeObject *code = frame->f_frame->f_code;
    PyObject *callable = (PyObject *)frame->f_frame->f_func, *globals = NULL;
#else
    PyCodeObject *code = frame->f_code;
    PyObject *callable = (PyObject *)code, *globals = frame->f_globals;
#endif
    if (!watch->frame) {
        watch->frame = code == watch->code ? frame : NULL;
    } else if (watch->in_builtin || !is_comprehension(code)) {
        watch->inner_frame = frame;
        if (!watch->in_builtin)
            events->call(watch, callable, globals);
        update_thread();
    }
}

static void leave_inner_frame(struct watch *watch)
{
    watch->inner_frame = NULL;
    if (!watch->in_builtin)
        events->call_ended(watch);
    update_thread();
}

static int on_trace(PyObject *Py_UNUSED(self), PyFrameObject *frame, int what,
                    PyObject *Py_UNUSED(argument))
{
    for (struct watch *watch = watches; watch; watch = watch->next) {
        if (!is_running(watch))
            continue;
        if (what == PyTrace_LINE && frame == watch->frame) {
            watch->in_builtin = false;
            if (watch->inner_frame)
                leave_inner_frame(watch);
            events->line(watch, frame->f_lineno);
        } else if (what == PyTrace_CALL && !watch->inner_frame) {
            enter_frame(watch, frame);
        } else if (what == PyTrace_RETURN && frame == watch->inner_frame) {
            leave_inner_frame(watch);
        }
    }
    return 0;
}

static int on_profile(PyObject *Py_UNUSED(self), PyFrameObject *Py_UNUSED(frame), int what,
                      PyObject *argument)
{
    if (what != PyTrace_C_CALL && what != PyTrace_C_RETURN && what != PyTrace_C_EXCEPTION)
        return 0;
    check_displacement();
    for (struct watch *watch = watches; watch; watch = watch->next) {
        if (!is_running(watch) || !watch->frame || watch->inner_frame)
            continue;
        watch->in_builtin = what == PyTrace_C_CALL;
        if (watch->in_builtin)
            events->call(watch, argument, NULL);
        else
            events->call_ended(watch);
    }
    if (thread_state()->c_tracefunc != on_trace)
        update_thread();
    return 0;
}

/* A profiler that is set during a call that ours saw begin would be told of its end. */
static bool sets_profiler(const PyCodeObject *code)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(code->co_names); i++)
        if (peek_equals(PyTuple_GET_ITEM(code->co_names, i), TEXT("setprofile")))
            return true;
    return false;
}

void watch_prepare(const struct watch_events *wanted)
{
    events = wanted;
}

const char *watch_begin(struct watch *watch)
{
    check_displacement();
    const PyThreadState *thread = thread_state();
    if (thread->tracing || (thread->c_tracefunc && thread->c_tracefunc != on_trace))
        return DISPLACED;
    watch->may_profile = !sets_profiler(watch->code);
    watch->next = watches;
    watches = watch;
    update_thread();
    return NULL;
}

void watch_end(struct watch *watch)
{
    check_displacement();
    struct watch **link = &watches;
    while (*link != watch)
        link = &(*link)->next;
    *link = watch->next;
    update_thread();
}

void watch_pause(struct watch *watch, int change)
{
    check_displacement();
    watch->pauses += change;
    check_displacement();
    update_thread();
}

/* Bodies that are running give the trace function back as they end. */
void watch_release(void)
{
}

#endif

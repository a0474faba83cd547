/* watch.h before 3.12. The thread's fields are set directly: PyEval_SetTrace would raise an audit
 * event each time. With no object beside the function, sys.gettrace() still gives None. */
#include "hook/compat/internals.h"

#include "hook/compat/watch.h"

#if !PYTHON(12)

#define DISPLACED                                                                                  \
    "Some modules have no lines, or only their first: before Python 3.12 these need the trace "    \
    "function, and another tool had it, such as coverage or a debugger."

#if PYTHON(11)
typedef _PyInterpreterFrame native_frame;
#else
typedef PyFrameObject native_frame;
#endif

static const struct watch_events *events;
static _Thread_local struct watch *watches; /* of all greenlets */
static _Thread_local bool is_tracing;

static int on_trace(PyObject *self, PyFrameObject *frame, int what, PyObject *argument);
static int on_profile(PyObject *self, PyFrameObject *frame, int what, PyObject *argument);
static PyObject *evaluate(PyThreadState *thread, native_frame *frame, int throwing);

static void set_evaluator(const PyThreadState *thread, bool wanted)
{
    _PyFrameEvalFunction now = _PyInterpreterState_GetEvalFrameFunc(thread->interp);
    if (now == (wanted ? _PyEval_EvalFrameDefault : evaluate))
        _PyInterpreterState_SetEvalFrameFunc(thread->interp,
                                             wanted ? evaluate : _PyEval_EvalFrameDefault);
}

static bool is_running(const struct watch *watch)
{
    return !watch->pauses && !watch->is_lost;
}

/* Only a profile function sees calls of built-in functions. It is set for the module's own frame
 * alone. */
static void update_thread(void)
{
    PyThreadState *thread = thread_state();
    bool trace = false, profile = false, in_own_frame = false;
    for (const struct watch *watch = watches; watch; watch = watch->next) {
        trace |= is_running(watch);
        in_own_frame |= is_running(watch) && !watch->inner_frame;
        profile |= is_running(watch) && watch->may_profile && !watch->inner_frame;
    }
    set_evaluator(thread, in_own_frame);
    if (!thread->c_tracefunc || thread->c_tracefunc == on_trace) {
#if !PYTHON(10)
        /* There are no line events unless some thread is counted here. */
        thread->interp->ceval.tracing_possible += trace - (thread->c_tracefunc != NULL);
#endif
        thread->c_tracefunc = trace ? on_trace : NULL;
    }
    if (!thread->c_profilefunc || thread->c_profilefunc == on_profile)
        thread->c_profilefunc = profile ? on_profile : NULL;
    is_tracing = thread->c_tracefunc == on_trace;
    bool either = !thread->tracing && (thread->c_tracefunc || thread->c_profilefunc);
#if PYTHON(10)
    thread->cframe->use_tracing = !either ? 0 : PYTHON(11) ? 255 : 1;
#else
    thread->use_tracing = either;
#endif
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

static bool is_own_code(const struct watch *watch, const PyCodeObject *code)
{
    return code == watch->code || (!watch->in_builtin && is_comprehension(code));
}

static void begin_call(struct watch *watch, native_frame *frame)
{
    if (watch->in_builtin)
        return;
#if PYTHON(11)
    events->call(watch, (PyObject *)frame->f_func, NULL);
#else
    events->call(watch, (PyObject *)frame->f_code, frame->f_globals);
#endif
}

static struct watch *watch_of_caller(void)
{
    struct frame *caller = frame_current();
    while (caller && is_comprehension(frame_code(caller)))
        caller = frame_caller(caller);
    struct watch *watch = caller ? watches : NULL;
    while (watch && watch->code != frame_code(caller))
        watch = watch->next;
    return watch && is_running(watch) && !watch->inner_frame ? watch : NULL;
}

/* A trace function slows all that the body calls, and would miss the return if it were unset. So
 * while the body's own frame runs, its calls come through here, and run untraced. This only saves
 * time: it steps aside for any other frame or evaluator, and on_trace then follows the call. */
static PyObject *evaluate(PyThreadState *thread, native_frame *frame, int throwing)
{
    struct watch *watch = thread->tracing || throwing ? NULL : watch_of_caller();
    if (!watch && !(watches && watches->code == frame->f_code))
        set_evaluator(thread, false);
    if (!watch || is_own_code(watch, frame->f_code))
        return _PyEval_EvalFrameDefault(thread, frame, throwing);
    watch_pause(watch, 1);
    begin_call(watch, frame);
    PyObject *result = _PyEval_EvalFrameDefault(thread, frame, throwing);
    if (!watch->in_builtin)
        events->call_ended(watch);
    watch_pause(watch, -1);
    return result;
}

static void enter_frame(struct watch *watch, PyFrameObject *object)
{
#if PYTHON(11)
    native_frame *frame = object->f_frame;
#else
    native_frame *frame = object;
#endif
    if (!watch->frame) {
        watch->frame = frame->f_code == watch->code ? object : NULL;
        /* A metaclass's __prepare__ has made the evaluator step aside. */
        if (watch->frame)
            update_thread();
    } else if (watch->in_builtin || !is_comprehension(frame->f_code)) {
        watch->inner_frame = object;
        begin_call(watch, frame);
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
        } else if (what == PyTrace_RETURN && frame == watch->frame) {
            /* After a class's body comes its metaclass, which is no call of the body's. */
            watch->pauses++;
            update_thread();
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
    watch_unlink(&watches, watch);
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

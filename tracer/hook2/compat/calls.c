#include "hook2/compat/calls.h"

static call_listener *latest_listener;
static _Thread_local Py_tracefunc programs_profiler;

static int on_event(PyObject *profiler, PyFrameObject *frame, int event, PyObject *argument)
{
    Py_tracefunc next = programs_profiler;
    if (event == PyTrace_CALL || event == PyTrace_RETURN)
        latest_listener(frame, event == PyTrace_RETURN, event == PyTrace_RETURN ? argument : NULL);
    return next ? next(profiler, frame, event, argument) : 0;
}

void calls_listen(call_listener *listener)
{
    PyThreadState *thread = PyThreadState_GET();
    if ((thread->c_profilefunc == on_event) == (listener != NULL))
        return;
    if (listener) {
        latest_listener = listener;
        programs_profiler = thread->c_profilefunc;
    }
    thread->c_profilefunc = listener ? on_event : programs_profiler;
    thread->use_tracing = thread->c_profilefunc || thread->c_tracefunc;
}

#include "hook/compat/next_frame.h"

#if PY_VERSION_HEX >= 0x030B0000
typedef struct _PyInterpreterFrame native_frame;
#else
typedef PyFrameObject native_frame;
#endif

struct evaluation {
    _PyFrameEvalFunction evaluator;
    PyThreadState *thread;
    native_frame *frame;
    int throwing;
};

static PyObject *_Atomic awaited;
static frame_wrapper *waiting_wrapper;
static _PyFrameEvalFunction stock_evaluator;

PyObject *next_frame_run(const void *context)
{
    const struct evaluation *evaluation = context;
    return evaluation->evaluator(evaluation->thread, evaluation->frame, evaluation->throwing);
}

static PyObject *evaluate(PyThreadState *thread, native_frame *frame, int throwing)
{
    const struct evaluation evaluation = {stock_evaluator, thread, frame, throwing};
    if (frame_globals((struct frame *)frame) != awaited)
        return next_frame_run(&evaluation);
    frame_wrapper *wrapper = waiting_wrapper;
    _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Get(), stock_evaluator);
    awaited = NULL;
    return wrapper(&evaluation, (struct frame *)frame);
}

void next_frame_wrap(PyObject *globals, frame_wrapper *wrapper)
{
    PyObject *none = NULL;
    if (!atomic_compare_exchange_strong(&awaited, &none, globals))
        return;
    waiting_wrapper = wrapper;
    stock_evaluator = _PyInterpreterState_GetEvalFrameFunc(PyInterpreterState_Get());
    _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Get(), evaluate);
}

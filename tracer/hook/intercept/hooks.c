#include "hook/intercept/hooks.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "hook/peek.h"

enum {
    /* A hook's own frames, and those of the evaluator for a call that is no longer inlined. */
    BYTES_PER_CALL = 600,
    CALLS_THAT_ALWAYS_FIT = 10,
    /* Hooks may take one byte for every so many that are still free. */
    FREE_BYTES_PER_BYTE = 7,
};

struct hook *all_hooks;

static _Thread_local int calls_in_progress;
static _Thread_local uintptr_t stack_low, stack_high;

PyObject *call_through(const struct call *call)
{
    calls_in_progress++;
    PyObject *result = (call->hook->stock_definition ? builtin_call : function_call)(
        call->hook->original, call->callable, call->args, call->nargsf, call->kwnames);
    calls_in_progress--;
    return result;
}

PyObject *call_and_close(const struct call *call, struct span *span)
{
    PyObject *result = call_through(call);
    span_close(span);
    return result;
}

SELDOM static PyObject *keyword_argument(const struct call *call, struct text keyword)
{
    Py_ssize_t positional = PyVectorcall_NARGS(call->nargsf);
    for (Py_ssize_t i = 0; i < peek_length(call->kwnames); i++)
        if (peek_equals(PyTuple_GET_ITEM(call->kwnames, i), keyword))
            return call->args[positional + i];
    return NULL;
}

INLINED PyObject *call_argument(const struct call *call, Py_ssize_t position, struct text keyword)
{
    return position < PyVectorcall_NARGS(call->nargsf) ? call->args[position]
                                                       : keyword_argument(call, keyword);
}

INLINED struct request request_of_call(const struct call *call)
{
    PyObject *given = call_argument(call, 4, TEXT("level"));
    int overflow;
    long level = given && PyLong_Check(given) ? PyLong_AsLongAndOverflow(given, &overflow) : 0;
    return (struct request){
        .name = call_argument(call, 0, TEXT("name")),
        .level = level > 0 && level <= INT_MAX ? (int)level : 0,
        .context = call_argument(call, 1, TEXT("globals")),
    };
}

/* Of the first thread's stack, musl reports only what is mapped so far. That stack is known by the
 * kernel's random bytes at its top, and its limit counts from the program's name above them. */
static void allow_for_growth(void)
{
#ifndef __GLIBC__
    const uintptr_t page = getauxval(AT_PAGESZ), most = (uintptr_t)1 << 30;
    struct rlimit limit;
    if (getauxval(AT_RANDOM) - stack_low < stack_high - stack_low + page &&
        getrlimit(RLIMIT_STACK, &limit) == 0)
        stack_low = getauxval(AT_EXECFN) + page - (limit.rlim_cur < most ? limit.rlim_cur : most);
#endif
}

static void find_bounds(void)
{
    int program_errno = errno;
    pthread_attr_t attributes;
    void *start = NULL;
    size_t size = 1;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &start, &size);
        pthread_attr_destroy(&attributes);
    }
    stack_low = (uintptr_t)start;
    stack_high = stack_low + size;
    allow_for_growth();
    errno = program_errno;
}

static bool exceeds_share(uintptr_t here)
{
    if (here < stack_low || here > stack_high)
        return false;
    /* The count includes the calls of greenlets that are switched out. */
    uintptr_t estimate = (uintptr_t)calls_in_progress * BYTES_PER_CALL;
    uintptr_t taken = estimate < stack_high - here ? estimate : stack_high - here;
    return taken * FREE_BYTES_PER_BYTE > here - stack_low;
}

bool stack_is_short(void)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (calls_in_progress <= CALLS_THAT_ALWAYS_FIT || (stack_high && !exceeds_share(here)))
        return false;
    /* The program may have raised its limit since we last looked. */
    find_bounds();
    return exceeds_share(here);
}

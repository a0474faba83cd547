#include "hook/stack.h"

#include <errno.h>
#include <pthread.h>
#include <stdint.h>

enum {
    /* A hook's own frames, and those of the evaluator for a call that is no longer inlined. */
    BYTES_PER_CALL = 600,
    CALLS_THAT_ALWAYS_FIT = 10,
    /* Hooks may take one byte for every so many that are still free. */
    FREE_BYTES_PER_BYTE = 7,
};

_Thread_local int stack_hook_calls;
static _Thread_local uintptr_t lowest, highest;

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
    lowest = (uintptr_t)start;
    highest = lowest + size;
    errno = program_errno;
}

static bool exceeds_share(uintptr_t here)
{
    if (here < lowest || here > highest)
        return false;
    /* The count includes the calls of greenlets that are switched out. */
    uintptr_t estimate = (uintptr_t)stack_hook_calls * BYTES_PER_CALL;
    uintptr_t taken = estimate < highest - here ? estimate : highest - here;
    return taken * FREE_BYTES_PER_BYTE > here - lowest;
}

bool stack_is_short(void)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (stack_hook_calls <= CALLS_THAT_ALWAYS_FIT || (highest && !exceeds_share(here)))
        return false;
    /* The program may have raised its limit since we last looked. */
    find_bounds();
    return exceeds_share(here);
}

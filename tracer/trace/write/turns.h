/* Lets forked children write to their parent's file, for when they cannot make their own. The
 * processes take turns, through a page of memory that they share. That costs no system call. */
#ifndef IMPORTTRACE_TRACE_WRITE_TURNS_H
#define IMPORTTRACE_TRACE_WRITE_TURNS_H

#include <pthread.h>

#include "trace/write/trace_file.h"

struct turns {
    pthread_mutex_t mutex;
    off_t size;  /* of the whole lines in the file */
    bool closed; /* it ends in its bracket */
    /* Counts the children that could write nowhere. A process that can write reports them. */
    _Atomic unsigned lost_children;
    _Atomic pid_t lost_pid;
};

/* Does nothing if there is no memory for it. */
void turns_create(struct trace_file *file);

/* Waits for the file, and updates its `size` and `closed`. NULL on success, else the cause. */
const char *turns_take(struct trace_file *file);
void turns_give(struct trace_file *file);

#endif

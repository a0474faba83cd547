/* The processes that told `run` that they could not keep their traces, and why. */
#ifndef IMPORTTRACE_CLI_RUN_LOSSES_H
#define IMPORTTRACE_CLI_RUN_LOSSES_H

#include <stddef.h>

#include "trace/write/unrecorded.h"

struct losses {
    struct unrecorded *items; /* the first report of each process */
    size_t count;
};

/* Closes the descriptor from unrecorded_listen. */
struct losses losses_collect(int listener);

/* NULL if that process reported nothing. */
const struct unrecorded *losses_find(struct losses losses, pid_t pid);

/* A sentence on what to do about it. */
const char *loss_advice(const struct unrecorded *loss);

#endif

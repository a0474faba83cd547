/* Finds CPython in a process. */
#ifndef IMPORTTRACE_EBPF_LOCATE_H
#define IMPORTTRACE_EBPF_LOCATE_H

#include <sys/types.h>

#include "base/lookup.h"
#include "ebpf/python/interpreter.h"

struct binary {
    int file; /* kept open if it is supported, for the kernel to put the probes in */
    struct interpreter interpreter;
    struct binary *next;
};

/* The files examined so far. Starts as {0}. */
struct binaries {
    struct lookup by_identity;
    struct binary *first;
};

struct located {
    pid_t pid;
    enum support verdict;
    int error; /* the errno, if the process could not be looked at */
    const struct binary *binary;
    const char *path; /* of the binary, as the process sees it */
    uint64_t bias;    /* to add to the binary's addresses */
    uint64_t code_start, code_end;
};

struct located locate_python(struct binaries *binaries, pid_t pid, struct arena *arena);

/* Prints why it cannot be traced, and what to do. */
void locate_explain(const struct located *located);
void locate_explain_build(const struct located *located, const char *part);

void binaries_free(struct binaries *binaries);

#endif

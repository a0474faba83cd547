/* Chooses a process's trace file and appends to it. No existing data is ever overwritten. */
#ifndef IMPORTTRACE_TRACE_WRITE_TRACE_FILE_H
#define IMPORTTRACE_TRACE_WRITE_TRACE_FILE_H

#include <limits.h>
#include <stddef.h>

#include "trace/write/descriptor.h"

struct trace_file {
    char path[PATH_MAX];
    struct descriptor descriptor;
    off_t size;
    bool closed;         /* it ends in its bracket */
    struct turns *turns; /* NULL unless forked children may write to it too */
    bool has_turn;
};

/* What to do when the destination holds the trace of a process that is alive but has let go of it.
 */
enum claim {
    CLAIM_SIBLING_ONLY, /* a forked child: the name is its parent's */
    CLAIM_IF_ENDED,     /* leave it: it is an ancestor's, or our own from before an exec */
    CLAIM_IF_RELEASED,  /* move it aside: the user has just asked for this name again */
    CLAIM_DEFAULT_NAME, /* the same for a name that we chose: a link or an empty file is refused */
};

/* The functions that return a string give NULL on success, else the cause of the failure. */

/* Creates the file for process `pid`. A directory, existing or ending in "/", gets
 * importtrace-PID.json. Any other destination is the file itself: an earlier run's trace there
 * moves to a sibling name, and while its owner lives we take the sibling instead. */
const char *trace_file_create(struct trace_file *file, const char *destination, pid_t pid,
                              enum claim claim);

/* Whether a child with that pid has made a file for this destination. */
bool trace_file_exists_for(const char *destination, pid_t pid);

/* Why what is at `path` can never be a trace, found without opening it. */
const char *trace_file_refusal(const char *path);

const char *trace_file_append(struct trace_file *file, const char *bytes, size_t length);

const char *trace_file_shorten(struct trace_file *file, off_t size);

/* Opens it again by name if the program has closed its descriptor. False if that fails. */
bool trace_file_keep_open(struct trace_file *file);

/* For a forked child that goes on writing to its parent's file. The inherited descriptor shares the
 * parent's lock, and would hold it after the parent has ended. */
void trace_file_leave_lock(struct trace_file *file);

void trace_file_close(struct trace_file *file);

#endif

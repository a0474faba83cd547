/* Which of the processes that a traced one started are missing from the trace, or not yet done. */
#ifndef IMPORTTRACE_ANALYSIS_EVIDENCE_CHILDREN_H
#define IMPORTTRACE_ANALYSIS_EVIDENCE_CHILDREN_H

#include "trace/model.h"

struct children {
    const struct args **untraced; /* the importtrace_child of each Python that left no trace here */
    size_t untraced_count;
    int64_t running_pid;    /* of a child that runs on: this process, or one with no trace; or 0 */
    int64_t told_to_end_ns; /* when an ancestor first signalled this process to end; or 0 */
    const struct process *told_by; /* that ancestor, or NULL */
    size_t ended_unrecorded;       /* children that it ended before they had written anything */
};

/* One for each process of the trace, in its order. */
struct children *children_judge(struct arena *arena, const struct trace *trace);

#endif

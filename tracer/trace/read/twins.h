/* Keeps a large folder small in memory. Two processes are twins if their events differ only in
 * times and ids. Once the trace has many spans, a process that has a twin is folded as soon as it
 * is read: it keeps its metadata and a few figures, and loses its spans. So a process that shows
 * anything new, such as a module, a failure or an ending, is always kept whole. */
#ifndef IMPORTTRACE_TRACE_READ_TWINS_H
#define IMPORTTRACE_TRACE_READ_TWINS_H

#include "trace/read/builder.h"

/* Works out what the analysis needs of the spans that are about to go. */
typedef const struct process_figures *figures_finder(struct arena *arena,
                                                     const struct process *process);

/* Start with {.find_figures}. */
struct twins {
    figures_finder *find_figures;
    struct lookup by_shape; /* the whole processes */
    size_t known;           /* how many of the trace's processes were looked at */

    /* The trace, before the file that is being read. */
    struct arena arena_before;
    size_t spans_before, processes_before;
};

/* Call these around the reading of each file. */
void twins_before_file(struct twins *twins, const struct trace *trace);
void twins_after_file(struct twins *twins, struct builder *builder);

void twins_free(struct twins *twins);

#endif

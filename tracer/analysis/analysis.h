/* What every command starts from. */
#ifndef IMPORTTRACE_ANALYSIS_ANALYSIS_H
#define IMPORTTRACE_ANALYSIS_ANALYSIS_H

#include "analysis/graph/graph.h"
#include "analysis/profile.h"
#include "base/notes.h"

struct analysis {
    const struct trace *trace;
    struct profile profile;
    struct graph graph;
    struct notes notes;
};

/* Covers one process, or all for NULL. The trace must outlive the result. */
struct analysis *analysis_build(const struct trace *trace, const struct process *only);

void analysis_free(struct analysis *analysis);

/* Whether any of it came from an `-X importtime` log. */
bool analysis_is_log(const struct analysis *analysis);

/* Whether cached imports were recorded. Without them, retained time and savings are too high. */
bool analysis_has_hits(const struct analysis *analysis);

/* One step of the chain that led to a span. */
struct link {
    const struct span *import; /* with `importer`, `file` and `line`; NULL if there was none */
    const struct span *module; /* that it ran; NULL if the chain does not go on through one */
};

/* From the program down to `span`, which is a `module`, an `import`, or something inside one. The
 * caller frees the array. */
struct link *chain_to(const struct span *span, size_t *count);

#endif

/* Works out what an import's name means, for every recorder: the module that a relative import
 * asks for, and the part that each module plays in its import. */
#ifndef IMPORTTRACE_TRACE_READ_IMPORT_NAMES_H
#define IMPORTTRACE_TRACE_READ_IMPORT_NAMES_H

#include "trace/read/builder.h"

/* What was logged. The texts are the trace's own, or NULL. */
struct logged_import {
    const char *name; /* without the dots of its level */
    int64_t level;
    const char *package, *source, *absolute;
    bool package_is_bad;
};

/* Begins the `import` span with the args set so far. A relative one gets its `resolve`. */
void import_begin(struct builder *builder, struct track *track, const struct logged_import *import,
                  int64_t time_ns, struct arena *scratch);

/* Adds `step` to the args set so far, for a module that is about to begin directly in `import`. */
void import_set_step(struct builder *builder, struct span *import, const char *module);

/* After a row has ended a span: names an import of level -1 after the module that it meant. */
void import_settle(struct builder *builder, struct span *span);

#endif

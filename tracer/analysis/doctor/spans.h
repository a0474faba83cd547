/* What a span says of itself and its neighbours. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_SPANS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_SPANS_H

#include "analysis/describe.h"

const struct process *process_of(const struct span *span);

/* The path as text shows it. */
const char *short_path(const struct span *span, const char *path);

/* Whose code holds an `import`, `lazy` or `effect`, and whose file a `module` ran. */
enum owner site_owner(const struct span *span);
enum owner origin_owner(const struct span *module);

/* The `import` that ran a `module`, or NULL if it was run directly. */
const struct span *import_of(const struct span *module);

/* The `finder` span of the path entry that supplied a `module`, or NULL. */
const struct span *supplier_of(const struct span *module);

/* 12 for Python 3.12, or 0 if the trace does not say. */
long python_minor(const struct process *process);

/* The module of that name that is running around `span`, or is `span`; or NULL. */
const struct span *module_running(const struct span *span, const char *name);

/* A `module` span's `origin`, and a statement's `file`. NULL if there is none, or no span. */
const char *origin_of(const struct span *module);
const char *file_of(const struct span *span);

/* An attempt is an `import` or a `module`. */
bool is_attempt(const struct span *span);
bool has_failed(const struct span *span);

/* The first name that a from-import did not get, or NULL. */
const char *first_missing(const struct span *span);

/* The last such span inside `outer`, not looking into other attempts; or NULL. */
const struct span *last_in(const struct span *outer, bool (*wanted)(const struct span *));

#endif

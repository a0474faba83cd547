/* Follows an exception through the imports that it made fail. */
#ifndef IMPORTTRACE_ANALYSIS_EVIDENCE_EXCEPTIONS_H
#define IMPORTTRACE_ANALYSIS_EVIDENCE_EXCEPTIONS_H

#include "trace/model.h"

/* NULL if the span is no import, or did not fail. */
const char *import_error_type(const struct span *span);

/* The import that went on to fail with the same exception, or NULL. */
const struct span *import_passed_on_to(const struct span *import);

/* The innermost import that failed with the same exception, which may be this one. */
const struct span *import_first_cause(const struct span *import);

/* The outermost import that failed with the process's uncaught exception, or NULL. */
const struct span *import_that_raised_uncaught(const struct process *process);

/* The last import of the main thread's own code, if that failed; or else NULL. */
const struct span *import_that_failed_last(const struct process *process);

#endif

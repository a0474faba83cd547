/* The summary of a run that an import crashed: the error, its diagnosis and the fix. */
#ifndef IMPORTTRACE_RENDER_TEXT_CRASH_H
#define IMPORTTRACE_RENDER_TEXT_CRASH_H

#include "analysis/doctor/findings.h"
#include "base/output.h"

/* `path` is the TRACE as the user gave it. */
void print_crash(struct output *out, const struct analysis *analysis,
                 const struct findings *findings, const char *path);

/* In the words of `doctor`. */
void print_finding(struct output *out, const struct finding *finding);

#endif

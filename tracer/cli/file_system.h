/* Gives the doctor the real file system, and reads each path once. */
#ifndef IMPORTTRACE_CLI_FILE_SYSTEM_H
#define IMPORTTRACE_CLI_FILE_SYSTEM_H

#include "analysis/doctor/findings.h"

/* `runs_path` is the TRACE operand, where its other runs are to be compared, or else NULL.
 * With a `root`, it also makes one patch for all of the findings, to be applied there. The caller
 * frees the result with findings_free. */
struct findings diagnose_for_patch(const struct analysis *analysis, const char *runs_path,
                                   const char *root);

/* The same without the edits that hold a string literal or a comment, since pages are shared. */
struct findings diagnose_for_page(const struct analysis *analysis, const char *runs_path);

text_reader source_text_read;

#endif

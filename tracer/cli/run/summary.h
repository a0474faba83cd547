/* What `run` says on standard error when the command has ended. */
#ifndef IMPORTTRACE_CLI_RUN_SUMMARY_H
#define IMPORTTRACE_CLI_RUN_SUMMARY_H

#include "cli/run/destination.h"
#include "cli/run/site_shim.h"

/* One line, for a run of several. False, after the error, if its traces cannot be read. */
bool run_print_progress(const struct destination *destination, long run, long runs);

/* The summary of a single run's traces, and where they are. */
void run_print_summary(const struct destination *destination, const struct site_shim *site_shim);

/* The same for the median of the runs in `directory`. */
void run_print_median(const char *directory, const struct site_shim *site_shim);

/* `reason` may be NULL if the shim's notes say enough. */
void run_print_no_trace(const char *reason, const struct site_shim *site_shim);

#endif

/* What attach prints before and after it records. */
#ifndef IMPORTTRACE_EBPF_SUMMARY_H
#define IMPORTTRACE_EBPF_SUMMARY_H

#include "base/output.h"

/* A line on standard error that is not an error. */
#define say(...)                                                                                   \
    print_line(&(struct output){.stream = stderr}, STYLE_PLAIN, "importtrace: " __VA_ARGS__)

/* Prints the usual summary of these traces, with the hottest cached imports. Returns the exit
 * status. `name` is what the user would call them all. */
int summarise(const char *const *paths, size_t count, const char *name);

#endif

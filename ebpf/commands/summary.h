/* What attach prints before and after it records. */
#ifndef IMPORTTRACE_EBPF_SUMMARY_H
#define IMPORTTRACE_EBPF_SUMMARY_H

#include <stddef.h>

/* A line on standard error that is not an error. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the usual summary of these traces, with the hottest cached imports. Returns the exit
 * status. `name` is what the user would call them all. */
int summarise(const char *const *paths, size_t count, const char *name);

#endif

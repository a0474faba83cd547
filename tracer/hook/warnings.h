/* The only things the recorder ever prints. They go straight to descriptor 2, and only while that
 * is still the stream it was when tracing began. */
#ifndef IMPORTTRACE_HOOK_WARNINGS_H
#define IMPORTTRACE_HOOK_WARNINGS_H

#include <stdbool.h>

/* Remembers the stream, and allows one more warning. */
void warnings_begin(void);

/* Only the first warning that tracing ends is shown. If stderr is redirected just now, a warning
 * waits for the exit. */
__attribute__((format(printf, 2, 3))) void warnings_show(bool tracing_ends, const char *format,
                                                         ...);

/* Shows a warning that is still waiting, and names the trace unless `path` is NULL. */
void warnings_at_exit(const char *path);

#endif

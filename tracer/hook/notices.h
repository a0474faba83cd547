/* The only things the recorder ever prints. They go straight to descriptor 2, and only while that
 * is still the stream it was when tracing began. */
#ifndef IMPORTTRACE_HOOK_NOTICES_H
#define IMPORTTRACE_HOOK_NOTICES_H

#include <stdbool.h>

/* Remembers the stream, and allows one more warning. */
void notices_begin(void);

/* Only the first warning that tracing ends is shown. If stderr is redirected just now, a warning
 * waits for the exit. */
__attribute__((format(printf, 2, 3))) void notices_warn(bool tracing_ends, const char *format, ...);

/* Shows a warning that is still waiting, and names the trace unless `path` is NULL. */
void notices_at_exit(const char *path);

#endif

/* The only things the recorder ever prints. They go straight to descriptor 2, and only while that
 * is still the stream it was when tracing began. */
#ifndef IMPORTTRACE_HOOK_NOTICES_H
#define IMPORTTRACE_HOOK_NOTICES_H

/* Remembers the stream, and allows one more warning. */
void notices_begin(void);

/* Only the first warning is shown. If stderr is redirected just now, it waits for the exit. */
__attribute__((format(printf, 1, 2))) void notices_warn(const char *format, ...);

/* For trouble that tracing survives. It leaves room for the warning that tracing has ended. */
__attribute__((format(printf, 1, 2))) void notices_warn_and_go_on(const char *format, ...);

/* Shows a warning that is still waiting, and names the trace unless `path` is NULL. */
void notices_at_exit(const char *path);

#endif

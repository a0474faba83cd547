/* Evens out the C libraries. The Makefile includes it before each source file. */
#ifndef IMPORTTRACE_BASE_LIBC_H
#define IMPORTTRACE_BASE_LIBC_H

#include <features.h>

#ifndef __GLIBC__
/* musl has only POSIX's basename, which writes to its argument and skips a last slash. */
#include <libgen.h>
#include <string.h>

static inline char *after_last_slash(const char *path)
{
    const char *slash = strrchr(path, '/');
    return (char *)(slash ? slash + 1 : path);
}
#define basename after_last_slash

/* musl also lacks on_exit, and has no way to learn the exit status, so the handler is given 0. */
int __cxa_atexit(void (*handler)(void *), void *data, void *library);

static inline void call_without_status(void *handler)
{
    ((void (*)(int, void *))handler)(0, NULL);
}
#define on_exit(handler, data) __cxa_atexit(call_without_status, (void *)(handler), NULL)

#elif !__GLIBC_PREREQ(2, 30)
#include <sys/syscall.h>

#define gettid() ((pid_t)syscall(SYS_gettid))
#endif

#endif

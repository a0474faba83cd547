#include "hook/warnings.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/write/descriptor.h"

static struct descriptor standard_error;
static bool warned;
static char waiting[PATH_MAX + 256];

void warnings_begin(void)
{
    struct stat status = {0};
    bool open = fstat(STDERR_FILENO, &status) == 0;
    standard_error = (struct descriptor){open, STDERR_FILENO, status.st_dev, status.st_ino};
    warned = false;
    waiting[0] = '\0';
}

static bool show(char *message)
{
    off_t size;
    if (!descriptor_is_ours(&standard_error, &size))
        return false;
    for (char *at = message; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';
    return dprintf(STDERR_FILENO, "importtrace: %s\n", message) > 0;
}

void warnings_show(bool tracing_ends, const char *format, ...)
{
    if (tracing_ends && warned)
        return;
    warned |= tracing_ends;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(waiting, sizeof waiting, format, arguments);
    va_end(arguments);
    if (show(waiting))
        waiting[0] = '\0';
}

void warnings_at_exit(const char *path)
{
    if (waiting[0])
        show(waiting);
    if (path) {
        snprintf(waiting, sizeof waiting, "wrote %s", path);
        show(waiting);
    }
    waiting[0] = '\0';
}

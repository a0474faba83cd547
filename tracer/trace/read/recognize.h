/* Tells whether a file holds a recording, even one that the reader would refuse. */
#ifndef IMPORTTRACE_TRACE_READ_RECOGNIZE_H
#define IMPORTTRACE_TRACE_READ_RECOGNIZE_H

#include <stdbool.h>

/* The name of the first event of `export --format chrome`, which is an output and no recording. */
#define EXPORT_EVENT "importtrace_export"

/* Says why a file must not be overwritten, in words that can follow its path, such as "is a trace".
 * NULL if it certainly holds no trace or log. */
const char *recognize_recording(const char *path);

/* Whether the file is NAME.gz, and unpacks to the same start as the NAME beside it. The start is
 * enough, since a trace's header holds its pid and time. */
bool recognize_gzip_copy(const char *path);

#endif

/* Tells whether a file holds a recording, even one that the reader would refuse. */
#ifndef IMPORTTRACE_TRACE_READ_RECOGNIZE_H
#define IMPORTTRACE_TRACE_READ_RECOGNIZE_H

#include <stdbool.h>

/* The name of the first event of `export --format chrome`, which is an output and no recording. */
#define EXPORT_EVENT "importtrace_export"

/* Words to follow the path, such as "is a trace", or NULL if it surely holds none. */
const char *recognize_recording(const char *path);

/* Whether it is NAME.gz, and starts as the NAME beside it does. A header holds its pid and time. */
bool recognize_gzip_copy(const char *path);

#endif

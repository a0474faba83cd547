/* Tells whether a file holds a recording, even one that the reader would refuse. */
#ifndef IMPORTTRACE_TRACE_READ_RECOGNIZE_H
#define IMPORTTRACE_TRACE_READ_RECOGNIZE_H

/* Words to follow the path, such as "is a trace", or NULL if it surely holds none. */
const char *recognize_recording(const char *path);

#endif

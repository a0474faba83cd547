/* What places a trace in a fleet: its labels, and the distributed trace that it is a part of. */
#ifndef IMPORTTRACE_TRACE_WRITE_LABELS_H
#define IMPORTTRACE_TRACE_WRITE_LABELS_H

#include "trace/write/writer.h"

#define LABELS_VARIABLE "IMPORTTRACE_LABELS"
#define LABELS_RULE "KEY=VALUE pairs between commas, with keys of letters, digits and _.-"

enum {
    LABELS_MOST_BYTES = 4000
};

/* Whether it is empty, or follows LABELS_RULE. */
bool labels_are_valid(const char *labels);

/* Whether it is a W3C traceparent: "00-TRACE_ID-PARENT_ID-FLAGS". Accepts NULL. */
bool traceparent_is_valid(const char *text);

/* Adds to the header whichever is valid. Of labels with one key, the last counts. */
void labels_write(struct writer *writer, const char *labels, const char *traceparent);

#endif

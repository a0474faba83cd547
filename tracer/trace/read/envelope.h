/* An event apart from its args. cJSON spends more than half its time on these few fields, so a
 * line in exactly the writer's layout has them picked out directly. */
#ifndef IMPORTTRACE_TRACE_READ_ENVELOPE_H
#define IMPORTTRACE_TRACE_READ_ENVELOPE_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "trace/schema.h"

struct envelope {
    char phase;                   /* or 0 */
    enum category category;       /* CATEGORY_COUNT if it is absent or not known */
    const char *name;             /* or NULL */
    int64_t time_ns, duration_ns; /* negative if out of range */
    int64_t pid, tid;
};

/* Reads the envelope of an event in any layout. Also stores its args, or NULL if it has none. */
struct envelope envelope_from_json(const cJSON *event, const cJSON **args);

/* Returns where the text of the args starts, or NULL if the line has some other layout. The line
 * must end in a newline. */
const char *envelope_from_line(const char *line, struct envelope *envelope, struct arena *arena);

#endif

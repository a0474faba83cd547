/* A record from the probes, with its text decoded. */
#ifndef IMPORTTRACE_EBPF_EVENT_H
#define IMPORTTRACE_EBPF_EVENT_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/lookup.h"
#include "base/text.h"
#include "ebpf/probes/probe.h"

struct event {
    const struct record *record;
    int line; /* of the site; 0 if unknown */
    /* Interned. NULL if absent. */
    const char *fields[FIELD_COUNT];
    const char *fromlist[RECORD_MOST_TEXT / sizeof(struct piece) + 1];
    size_t fromlist_count;
};

/* The record must be followed by its `length` bytes. Text that the probes could not reach is read
 * from process `pid`. */
void event_decode(struct event *event, const struct record *record, struct strings *strings,
                  pid_t pid);

bool event_has(const struct event *event, enum record_flag flag);

/* As valid UTF-8, with what that cannot hold spelled as the writer spells it. */
const char *intern_text(struct strings *strings, struct text text, bool was_cut);

const char *intern_string(struct strings *strings, const char *string);

#endif

/* Rebuilds the nested spans of one process from its records, and writes them. */
#ifndef IMPORTTRACE_EBPF_TIMELINE_H
#define IMPORTTRACE_EBPF_TIMELINE_H

#include "ebpf/spans/track.h"

void timeline_add(struct timeline *timeline, const struct record *record);

/* For events that belong to the whole process. */
struct track_clock *timeline_main_clock(struct timeline *timeline);

/* From now on imports are inferred from their loads. */
void timeline_ignore_imports(struct timeline *timeline);

/* Opens in a forked child the spans that were open on the thread that forked. */
void timeline_inherit(struct timeline *child, struct timeline *parent, uint32_t forking_thread);

/* Writes the counts, and ends what is over on tracks that have been idle since then. */
void timeline_end_idle(struct timeline *timeline, uint64_t idle_since_ns);

/* Ends every span with no result, after records were lost. */
void timeline_abandon(struct timeline *timeline);

/* Ends what is known to be over. Spans that are still running are left without an end. */
void timeline_finish(struct timeline *timeline);

void timeline_free(struct timeline *timeline);

#endif

/* The `module`, `finder` and `loader` spans. */
#ifndef IMPORTTRACE_EBPF_LOADS_H
#define IMPORTTRACE_EBPF_LOADS_H

#include "ebpf/spans/track.h"

void finder_start(struct timeline *timeline, struct open_track *track, const struct event *event);
void finder_end(struct timeline *timeline, struct open_track *track, const struct event *event);

/* A compiler may make exec_dynamic a jump to exec_builtin, so that one call hits two probes. */
bool step_is_duplicate(const struct open_track *track, const struct event *event);

void step_start(struct timeline *timeline, struct open_track *track, const struct event *event);

/* The step must be on top of the track. */
void step_return(struct timeline *timeline, struct open_track *track, const struct event *event);

/* For a track that its thread has left: ends an extension that was run directly and whose return no
 * probe saw. Python code may switch stacks in mid-step, but such native code does not. */
void step_end_unwatched(struct timeline *timeline, struct open_track *track);

void load_end(struct timeline *timeline, struct open_track *track, const struct event *event);

/* Whether the span is a module whose body has returned. */
bool module_has_run(const struct open_track *track, const struct open_span *span);

#endif

/* What each kind of record does to a track. */
#ifndef IMPORTTRACE_EBPF_HANDLERS_H
#define IMPORTTRACE_EBPF_HANDLERS_H

#include "ebpf/spans/track.h"

/* imports.c: the `import` spans that a probe saw, and those inferred from the loads they caused. */

void import_start(struct timeline *timeline, struct open_track *track, const struct event *event);

/* The import must be on top of the track. */
void import_return(struct timeline *timeline, struct open_track *track, const struct event *event);

/* For the first finder of a load or a reload: leaves the import that caused it on top of the track.
 */
void import_for_search(struct timeline *timeline, struct open_track *track,
                       const struct event *event);

/* Ends the inferred imports on top of the track, other than a reload that the event is part of.
 * `event` may be NULL. */
void import_end_inferred(struct timeline *timeline, struct open_track *track,
                         const struct event *event);

struct error_details failure_of(const struct event *event);

/* loads.c: the `module`, `finder` and `loader` spans. */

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

/* The `import` spans: those that a probe saw, and those inferred from the loads that they caused.
 */
#ifndef IMPORTTRACE_EBPF_IMPORTS_H
#define IMPORTTRACE_EBPF_IMPORTS_H

#include "ebpf/spans/track.h"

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

#endif

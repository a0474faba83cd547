/* The stack of open spans on a track, and what each span passes on to the others when it ends. */
#ifndef IMPORTTRACE_EBPF_TRACK_H
#define IMPORTTRACE_EBPF_TRACK_H

#include "ebpf/spans/state.h"

/* NULL if it is empty. Pointers to spans last until the next push. */
struct open_span *track_top(const struct open_track *track);

/* The innermost span of the category, or NULL. */
struct open_span *track_innermost(const struct open_track *track, enum category category);

/* The innermost load, or finder outside a load, with this `search`, or NULL. */
struct open_span *track_find_search(const struct open_track *track, uint64_t search);

/* Writes the starts of all open spans, as something is about to be written inside them. */
void track_begin_all(struct timeline *timeline, struct open_track *track);

struct open_span *track_push(struct open_track *track, struct open_span span);

/* These end spans at the track's `latest_ns`. */
void track_pop(struct timeline *timeline, struct open_track *track);
void track_pop_to(struct timeline *timeline, struct open_track *track, size_t depth);
void track_pop_above(struct timeline *timeline, struct open_track *track,
                     const struct open_span *span);

/* Ends the spans that the record shows to be over, though no probe saw them end. */
void track_pop_finished(struct timeline *timeline, struct open_track *track,
                        const struct record *record);

/* Ends all spans with no result, since the records that would tell it may be lost. */
void track_abandon(struct timeline *timeline, struct open_track *track);

#endif

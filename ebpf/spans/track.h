/* A process's tracks, each a stack of open spans, and what a span passes on when it ends. */
#ifndef IMPORTTRACE_EBPF_TRACK_H
#define IMPORTTRACE_EBPF_TRACK_H

#include "ebpf/spans/event.h"
#include "ebpf/spans/repeats.h"

/* One Python stack: a thread's own, or that of a greenlet which imports while that one is busy. */
struct open_track {
    struct track_clock clock;
    uint64_t greenlet;
    uint64_t latest_ns; /* when it was last known to be at work on its innermost span */
    struct open_span *spans;
    size_t depth;
    struct open_track *next; /* of the same thread */
};

struct thread {
    struct open_track own, *latest;
    int line; /* for its next record */
};

struct timeline {
    struct writer *writer;
    struct strings strings;
    struct repeats repeats;
    bool old_line_tables;
    bool ignores_imports; /* their probes have been dropped */
    /* Called with a module that has just ended, still on top of its track. May be NULL. */
    void (*on_module)(void *context, const struct timeline *timeline,
                      const struct open_track *track);
    void *context;

    const char *main_file; /* that of the first site in __main__ */
    struct lookup loaded;  /* the names of the modules known to have loaded */
    struct lookup threads_by_id;
    struct open_track **tracks; /* of all threads */
    size_t track_count;
    struct arena arena; /* of the threads and tracks */
    uint32_t synthetic_tracks;
    uint64_t start_ns;
    uint64_t lost, incomplete_fromlists, unseen_returns;
    uint64_t stray_return_cost_ns; /* on the returns of steps that were part of no load */
    uint64_t repeat_cost_ns;       /* what the probes have spent on hits that were only counted */
};

static inline void timeline_mark_loaded(struct timeline *timeline, const char *module)
{
    lookup_put(&timeline->loaded, lookup_key_of(module), timeline);
}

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

/* What a timeline knows of its process between one record and the next. */
#ifndef IMPORTTRACE_EBPF_STATE_H
#define IMPORTTRACE_EBPF_STATE_H

#include "ebpf/spans/event.h"
#include "ebpf/spans/open_span.h"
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

#endif

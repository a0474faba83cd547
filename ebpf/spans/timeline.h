/* Rebuilds the nested spans of one process from its records, and writes them. */
#ifndef IMPORTTRACE_EBPF_TIMELINE_H
#define IMPORTTRACE_EBPF_TIMELINE_H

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
    struct thread **threads;
    size_t thread_count;
    uint32_t synthetic_tracks;
    uint64_t start_ns;
    uint64_t lost, incomplete_fromlists, unseen_returns;
    uint64_t stray_return_cost_ns; /* on the returns of steps that were part of no load */
    uint64_t repeat_cost_ns;       /* what the probes have spent on hits that were only counted */
};

void timeline_add(struct timeline *timeline, const struct record *record);

/* For events that belong to the whole process. */
struct track_clock *timeline_main_clock(struct timeline *timeline);

void timeline_mark_loaded(struct timeline *timeline, const char *module);

/* From now on imports are inferred from their loads. */
void timeline_ignore_imports(struct timeline *timeline);

/* Opens in a forked child the spans that were open on the thread that forked. */
void timeline_inherit(struct timeline *child, struct timeline *parent, uint32_t forking_thread);

/* Writes the counts, and ends what is over on tracks that have been idle since then. */
void timeline_tidy(struct timeline *timeline, uint64_t idle_since_ns);

/* Ends every span with no result, after records were lost. */
void timeline_abandon(struct timeline *timeline);

/* Ends what is known to be over. Spans that are still running are left without an end. */
void timeline_finish(struct timeline *timeline);

void timeline_free(struct timeline *timeline);

#endif

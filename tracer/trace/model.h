/* A trace in memory. Times are nanoseconds on the trace's clock, and spans nest exactly. */
#ifndef IMPORTTRACE_TRACE_MODEL_H
#define IMPORTTRACE_TRACE_MODEL_H

#include "base/lookup.h"
#include "trace/args.h"

_Static_assert(CATEGORY_COUNT < 32, "widen span.category");

/* A span or, with no duration, an instant. */
struct span {
    const char *name;        /* interned, never NULL */
    const struct args *args; /* of both halves */
    int64_t start_ns, end_ns;
    int64_t queued_ns; /* how much of that was waiting for a core: see read/core_waits.h */
    struct span *parent, *first_child, *next_sibling;
    struct span *module; /* the nearest `module` span around this one, or NULL */
    struct track *track;
    uint32_t index : 25;   /* below trace.span_count, for side tables */
    uint32_t category : 5; /* an enum category */
    bool unfinished : 1;   /* it never ended; end_ns is the last time that the trace knows of */
    bool inherited : 1;    /* it was open in the parent process at the fork */
};

struct track {
    struct process *process;
    int64_t id;
    const char *name;        /* or NULL */
    struct span *first_span; /* the outermost spans follow by next_sibling */

    /* The builder's place. */
    struct span *open, *last_closed;
    int64_t latest_ns;
    unsigned depth;
};

struct metadata {
    int64_t time_ns;
    const struct args *args;
};

/* An importtrace_child or an importtrace_fork. */
struct child {
    int64_t time_ns;
    const struct args *args;
    bool is_running; /* when the trace was read */
};

struct process {
    size_t index; /* in trace.processes */
    int64_t pid;
    const char *file; /* that it was read from */
    const char *name; /* or NULL */
    const struct args *header;
    const struct process *parent; /* or NULL if it is not in the trace */
    int64_t start_ns, end_ns;
    int64_t import_ns;      /* the sum of the outermost spans */
    int64_t queued_ns;      /* their waits for a core, which are no part of it */
    const char *end_reason; /* NULL if it was killed or is still running */
    const struct args *end; /* of importtrace_end, or NULL */
    size_t fork_count;
    bool is_running;        /* when the trace was read */
    const struct args *run; /* what `run` saw of its end, or NULL */
    const struct args *uncaught;
    int64_t uncaught_ns;
    size_t unmatched_ends; /* `E` events whose beginning is not in the file */
    size_t unknown_events; /* of another category or phase */

    struct span **spans; /* in the order they began on each track, so parents come first */
    size_t span_count;
    size_t traceback_span_count; /* these follow them: see read/traceback_imports.h */
    struct track **tracks;
    size_t track_count;
    struct track counts;    /* of the `repeat` instants: no thread, so it is not among `tracks` */
    struct metadata *paths; /* importtrace_path, in order */
    size_t path_count;
    struct metadata *notes; /* importtrace_note */
    size_t note_count;
    struct metadata *uses; /* importtrace_use */
    size_t use_count;
    struct metadata *reported; /* importtrace_reported */
    size_t reported_count;
    struct metadata *warnings; /* importtrace_warning */
    size_t warning_count;
    struct child *children;
    size_t child_count;

    /* Both NULL, unless it is folded: see read/twins.h. It then has no spans, tracks or uses. */
    const struct process *twin;
    const struct process_figures *figures;
};

struct trace {
    struct process **processes; /* by start time; at least one */
    size_t process_count;
    size_t span_count;
    size_t skipped_files; /* in a directory: named like a trace, but with no event yet */
    bool has_siblings;    /* the files of a run were read together, and not one alone */
    struct strings strings;
    struct arg_layouts layouts;
    struct arena arena;
    struct arena folded; /* what is left of the folded processes */
};

void trace_free(struct trace *trace);

/* Frees its arrays. The rest is in the trace's arenas. */
void process_free(struct process *process);

/* Itself or, if it is folded, its twin, whose spans are the same but for their times. */
const struct process *process_with_spans(const struct process *process);

/* The trace's own copy of `text`, or NULL if nothing in it is spelled so. */
const char *trace_string(const struct trace *trace, const char *text);

/* Whether it came from an `-X importtime` log, which has no sites, phases or outcomes. */
bool process_is_log(const struct process *process);

/* The args of the importtrace_path in force at that time, or NULL. */
const struct args *process_path_at(const struct process *process, int64_t time_ns);

bool track_is_greenlet(const struct track *track);

/* The id of the sub-interpreter that it ran in, or 0. */
int64_t span_interpreter(const struct span *span);

/* Whether a `module` span stands for a `registered` instant: other code put it in sys.modules. */
bool span_is_registered(const struct span *span);

/* Whether it is a `module`, or an `import` that did more than look in sys.modules. */
bool span_can_load(const struct span *span);

/* From its start to its end on the clock, for drawing it or for comparing it with a timestamp. */
int64_t span_elapsed(const struct span *span);

/* The same, less its children's. */
int64_t span_own_elapsed(const struct span *span);

/* The time that it took: running, sleeping and doing I/O, but not waiting for a core. Every figure
 * is made of these. */
int64_t span_duration(const struct span *span);

/* For a `repeat` of failures or searches, their time, unless a module's span holds it already. */
int64_t span_counted_ns(const struct span *span);

/* The same for all of a process: the part of its total that is on no track. */
int64_t process_counted_ns(const struct process *process);

/* Its duration less its children's. */
int64_t span_exclusive(const struct span *span);

/* The nearest span of that category around it, or NULL. */
const struct span *span_enclosing(const struct span *span, enum category category);

/* Walks the descendants of `root` in order, without recursion. Start with `span` = `root`.
 * With `descend` false, it skips what is inside `span`. NULL after the last. */
const struct span *span_next_within(const struct span *root, const struct span *span, bool descend);

#endif

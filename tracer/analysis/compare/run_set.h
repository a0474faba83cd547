/* One or more runs of a program, reduced to the modules that they loaded and to median times.
 *
 *              run 1   run 2   run 3     result
 *     app      10 ms   12 ms   14 ms     12 ms
 *     extra    -        9 ms   -          0 ms, but present: it loaded in one run
 *     total    10 ms   21 ms   14 ms     14 ms, so run 3 is the typical one
 *
 * Runs are added one at a time, and a trace is freed unless it showed something new. */
#ifndef IMPORTTRACE_ANALYSIS_COMPARE_RUN_SET_H
#define IMPORTTRACE_ANALYSIS_COMPARE_RUN_SET_H

#include "analysis/compare/body_set.h"
#include "analysis/compare/roles.h"

/* A module or a package. */
struct measured {
    const char *name;
    struct spread self;      /* a run without it counts as zero */
    size_t loaded_runs;      /* in which it loaded while tracing */
    bool preloaded;          /* in some run, before tracing began */
    bool wanted;             /* of a module: in some run, by more than the compiler */
    enum module_state state; /* of a module: the highest that any run reached */
    const struct span *span; /* of a module: where it first reached that state, or NULL */
    int64_t *times_ns;       /* by run */
};

struct measured_list {
    struct measured **items; /* in order of first appearance */
    size_t count;
    struct lookup by_name;
};

struct run {
    int64_t total_ns;
    int64_t most_late_ns; /* in one process */
    size_t loaded_count;
    struct trace *trace; /* both NULL, unless the run set points into them */
    struct analysis *analysis;
};

struct run_set {
    const char *path; /* the TRACE as the user gave it */
    struct run *runs;
    size_t run_count;
    struct measured_list modules, packages;
    struct body_set bodies;
    text_reader *read_source; /* set it before the first run, or the bodies have no source */
    struct role_set roles[PROCESS_ROLE_COUNT];
    struct late_import **late; /* of all runs, each from the first that had it */
    size_t late_count;
    struct strings late_sites;
    bool start_up_ends;   /* in every run */
    struct notes notes;   /* of all runs, each once */
    struct alerts alerts; /* the same */
    const char *gap;      /* why some run may lack imports, as a clause; or NULL */
    const char **folders; /* on sys.path in some process, absolute */
    size_t folder_count;
    struct strings folder_names;

    /* After the last run is added. */
    struct spread total;
    int64_t most_late_ns;           /* the median of the runs' */
    size_t loaded_count;            /* the median of the runs' module counts */
    const struct analysis *typical; /* the run with the median total */
    size_t typical_run;

    size_t added;
    struct strings strings;
    struct arena arena;
};

void run_set_start(struct run_set *run_set, const char *path, size_t run_count);

/* Takes over the trace of the next run. After the last, `typical` may still be
 * NULL: its trace was freed to save memory, and run_set_restore_typical must be given it again. */
void run_set_add(struct run_set *run_set, struct trace *trace);

void run_set_restore_typical(struct run_set *run_set, struct trace *trace);

/* For a reason that the traces themselves do not show. */
void run_set_add_doubt(struct run_set *run_set, const char *doubt);

/* NULL if no run mentions it. */
const struct measured *run_set_find(const struct run_set *run_set, const struct measured_list *list,
                                    const char *name);

/* Whether it was in sys.modules in some run. `module` may be NULL. */
bool measured_is_present(const struct measured *module);

/* "3.12" or "3.14t"; NULL for a log. */
const char *run_set_python(struct arena *arena, const struct run_set *run_set);

void run_set_free(struct run_set *run_set);

/* Sorts a set of modules by the import that brought each in: 500 newcomers are often one line. */
struct cause {
    const struct measured **modules; /* chain_to(modules[0]->span) leads to them all */
    size_t count;
    int64_t self_ns; /* the sum of their medians */
};

struct causes {
    struct cause *items;
    size_t count;
};

/* `modules` are in the run set's order. The costliest cause comes first. */
struct causes causes_by_import(struct arena *arena, const struct run_set *run_set,
                               const struct measured *const *modules, size_t count);

/* All that loaded, with a cause for each package, which leads to its first module. The costliest
 * comes first, or else the one with most modules. */
struct causes causes_by_package(struct arena *arena, const struct run_set *run_set, bool by_time);

#endif

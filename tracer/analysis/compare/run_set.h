/* One or more runs of a program, reduced to the modules that they loaded and to median times. */
#ifndef IMPORTTRACE_ANALYSIS_COMPARE_RUN_SET_H
#define IMPORTTRACE_ANALYSIS_COMPARE_RUN_SET_H

#include "analysis/analysis.h"
#include "analysis/compare/spread.h"

/* A module or a package. */
struct sampled {
    const char *name;
    struct spread self;      /* a run without it counts as zero */
    size_t loaded_runs;      /* in which it loaded while tracing */
    bool preloaded;          /* in some run, before tracing began */
    enum module_state state; /* of a module: the highest that any run reached */
    const struct span *span; /* of a module: where it first reached that state, or NULL */
    int64_t *times_ns;
};

struct sampled_set {
    struct sampled **items; /* in order of first appearance */
    size_t count;
    struct lookup by_name;
};

struct run {
    int64_t total_ns;
    size_t loaded_count;
    struct trace *trace; /* both NULL, unless the sample points into them */
    struct analysis *analysis;
};

struct sample {
    const char *path; /* the TRACE as the user gave it */
    struct run *runs;
    size_t run_count;
    struct sampled_set modules, packages;
    const char **notes; /* of all runs, each once */
    size_t note_count;
    const char *gap; /* why some run may lack imports, as a clause; or NULL */

    /* After the last run is added. */
    struct spread total;
    size_t loaded_count;            /* the median of the runs' module counts */
    const struct analysis *typical; /* the run with the median total */
    size_t typical_run;

    size_t added;
    struct strings strings;
    struct arena arena;
};

void sample_start(struct sample *sample, const char *path, size_t run_count);

/* Takes over the trace of the next run. After the last, `typical` may still be NULL: its trace was
 * let go to save memory, and sample_restore_typical must be given it again. */
void sample_add(struct sample *sample, struct trace *trace);

void sample_restore_typical(struct sample *sample, struct trace *trace);

/* NULL if no run mentions it. */
const struct sampled *sample_find(const struct sample *sample, const struct sampled_set *set,
                                  const char *name);

/* Whether it was in sys.modules in some run. `module` may be NULL. */
bool sampled_is_present(const struct sampled *module);

/* "3.12" or "3.14t"; NULL for a log. */
const char *sample_python(struct arena *arena, const struct sample *sample);

void sample_free(struct sample *sample);

#endif

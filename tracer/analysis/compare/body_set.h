/* The statements and callees of one or more runs, kept apart from their traces. */
#ifndef IMPORTTRACE_ANALYSIS_COMPARE_BODY_SET_H
#define IMPORTTRACE_ANALYSIS_COMPARE_BODY_SET_H

#include "analysis/bodies/bodies.h"

/* Each `times_ns` has a time for each run. */

struct measured_part {
    int64_t first, statement_line;
    uint32_t calls_hash, source_hash;
    const char *source, *callee; /* of its statement; either may be NULL */
    int64_t *times_ns;
};

struct measured_body {
    const char *key; /* the module and the file's own name: two checkouts differ in the rest */
    const char *module, *file, *short_file;
    bool complete;
    struct measured_part **parts; /* by line, once the set is finished */
    size_t part_count;
};

struct measured_callee {
    const char *name;
    int64_t *times_ns;
};

/* Start with {.run_count = count}. */
struct body_set {
    size_t run_count, added;
    size_t recorded_runs;
    bool has_gaps; /* some body of some run was not split to its end */
    struct measured_body **bodies;
    size_t body_count;
    struct measured_callee **callees;
    size_t callee_count;
    struct lookup bodies_by_key, parts_by_line, callees_by_name;
    struct strings strings;
    struct arena arena;
};

void body_set_add(struct body_set *set, const struct bodies *bodies);

/* These give NULL if there is none. */
const struct measured_body *body_set_body(const struct body_set *set, const char *key);
const struct measured_callee *body_set_callee(const struct body_set *set, const char *name);

void body_set_free(struct body_set *set);

#endif

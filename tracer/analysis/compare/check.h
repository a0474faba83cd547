/* Holds a run set against the rules of a project. */
#ifndef IMPORTTRACE_ANALYSIS_COMPARE_CHECK_H
#define IMPORTTRACE_ANALYSIS_COMPARE_CHECK_H

#include "analysis/compare/run_set.h"

/* A module's name, with * and ? as wildcards. It covers the submodules too. */
struct pattern {
    const char *text;
    const char **meanings; /* the modules that it stands for, if it is a project's name */
    size_t meaning_count;
};

struct patterns {
    struct pattern *items;
    size_t count;
};

bool pattern_covers(const struct pattern *pattern, const char *name);

struct baseline {
    const char *path;
    const char *python;  /* "3.12", or NULL */
    const char *gap;     /* why the trace that it came from may lack imports, or NULL */
    bool is_trace;       /* rather than a baseline file */
    bool has_registered; /* its recorder saw the modules that others put in sys.modules */
    struct strings names;
};

struct rules {
    struct patterns forbidden, allowed;
    struct baseline *baseline;                   /* or NULL */
    int64_t most_modules, most_ns, most_late_ns; /* negative for no limit */
    bool allow_incomplete, forbid_late;
};

enum rule {
    RULE_COMPLETE, /* appears only when it is broken */
    RULE_FORBID,
    RULE_BASELINE,
    RULE_MAX_MODULES,
    RULE_MAX_MS,
    RULE_FORBID_LATE,
    RULE_MAX_LATE_MS
};

extern const char *const rule_names[];

struct rule_result {
    enum rule rule;
    bool passed;
    const char *pattern;             /* for RULE_FORBID */
    const struct measured **modules; /* that are forbidden, or not in the baseline */
    size_t count;
    struct causes causes;      /* of those, or else of all modules if a limit is exceeded */
    struct late_import **late; /* that break a rule on late imports */
    size_t late_count;
    const char *value;   /* that the rule was given, or NULL */
    const char *message; /* the outcome, as a clause */
};

struct check {
    const struct run_set *run_set;
    const struct rules *rules;
    struct rule_result *rule_results;
    size_t count, failures;
    enum shift time_verdict; /* of the total against RULE_MAX_MS */
    struct notes notes;
    struct arena arena;
};

/* The run set and the rules must outlive the result. */
void check_build(struct check *check, const struct run_set *run_set, const struct rules *rules);

void check_free(struct check *check);

/* Part of check_build: fills in each `value` and `message`. */
void check_put_in_words(struct check *check);

#endif

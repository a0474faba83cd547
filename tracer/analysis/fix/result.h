/* What `fix` has to say. */
#ifndef IMPORTTRACE_ANALYSIS_FIX_RESULT_H
#define IMPORTTRACE_ANALYSIS_FIX_RESULT_H

#include "analysis/deferral/deferral.h"
#include "analysis/remaining/remaining.h"

struct fix_edit {
    const char *file, *module, *name, *kind;
    int64_t line;
};

/* The statements that import one module and stay. It shows the one that stands in the way. */
struct fix_left {
    const char *file, *module, *reason;
    int64_t line;
    size_t statements;
    struct cost cost; /* that would have gone too */
};

/* Names that a file supplies through the helper, since a plain import would not do. */
struct fix_helper {
    const char *file, *reason;
    const char **names;
    size_t name_count;
};

struct fix_check {
    const char *name;
    bool passed; /* or else it was not made: no patch is offered with a failed check */
    const char *detail;
};

/* Of untraced runs. */
struct fix_times {
    int64_t median_ns, least_ns, most_ns, cpu_ns;
    size_t modules;
};

struct fix_fast_exit {
    bool is_wanted, is_made;
    bool is_start_only;    /* since the exit was not seen */
    const char **commands; /* that its edit speeds up */
    size_t command_count;
    const char *file;               /* that its edit changes; NULL if it is refused */
    const char *refusal;            /* why, as a clause */
    struct fix_times before, after; /* with the deferrals alone, and with its edit too */
    bool faster;
};

struct fix_result {
    const char *command; /* of --also; NULL for the main one */
    const char *error;   /* why nothing was verified, or NULL */
    const char *patch;   /* "" if nothing is worth changing */
    const char *patch_path;
    bool written;
    const char **files;
    size_t file_count;
    struct fix_edit *edits;
    size_t edit_count;
    struct fix_helper *helpers;
    size_t helper_count;
    struct fix_left *left;
    size_t left_count;
    struct fix_check *checks;
    size_t check_count;
    struct fix_times before, after;
    size_t runs;            /* of each */
    bool faster;            /* by more than chance would give */
    struct cost deferred;   /* by the traces */
    const char **forbidden; /* for `check`: modules that no longer load */
    size_t forbidden_count;
    size_t most_modules; /* for `check`, or 0 if there are no rules to offer */
    struct remaining remaining;
    struct fix_fast_exit fast_exit;
    const struct fix_result **also; /* each has only its command, times and what remains */
    size_t also_count;
    struct notes notes;
};

/* Fills in `left`, `deferred` and `forbidden`. Files are named from `root`. */
void fix_result_account(struct fix_result *result, struct arena *arena, struct deferral *deferral,
                        const char *root);

/* From `count` runs. It sorts the arrays. */
void fix_times_set(struct fix_times *times, int64_t *time_ns, int64_t *cpu_ns, size_t count);

/* By more than chance would give. */
bool runs_are_faster(const int64_t *before_ns, const int64_t *after_ns, size_t count);

#endif

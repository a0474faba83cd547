/* The changes that `doctor -- COMMAND` tries on a failing command, and what came of each. */
#ifndef IMPORTTRACE_ANALYSIS_CURE_CURE_H
#define IMPORTTRACE_ANALYSIS_CURE_CURE_H

#include "analysis/doctor/findings.h"

/* Of two that the evidence points to equally, the earlier is tried first. */
enum cure_kind {
    CURE_FINDING,
    CURE_NO_PYTHONPATH,
    CURE_SAFE_PATH,
    CURE_OTHER_PYTHON,
    CURE_IMPORT_LATER,
    CURE_IMPORT_FIRST,
    CURE_KIND_COUNT
};

enum cure_result {
    CURE_UNTRIED,
    CURE_WORKS,
    CURE_FAILS,
    CURE_DOES_LESS,
    CURE_UNSTEADY, /* it passed, but the command's result varies by itself */
    CURE_RESULT_COUNT
};

extern const char *const cure_kind_names[CURE_KIND_COUNT];
extern const char *const cure_result_names[CURE_RESULT_COUNT];

struct cure {
    enum cure_kind kind;
    bool is_indicated;             /* the evidence points to it */
    const struct finding *finding; /* for CURE_FINDING */
    const struct source_change *changes;
    size_t change_count;
    const char *python; /* for CURE_OTHER_PYTHON */

    const char *change;  /* in words, as a sentence without its full stop */
    const char *command; /* for a POSIX shell; NULL for an edit */
    const char *patch;   /* for the working directory; NULL for a command */
    enum cure_result result;
    const char *detail; /* a sentence or two on the result */
};

struct cures {
    struct cure *items; /* in the order of trying */
    size_t count;
};

/* What the reruns showed. */
struct cure_search {
    struct cures tried;
    const struct cure *cure; /* the one that worked, or NULL */
    const char *summary;     /* a sentence or two */
    size_t runs;
    bool failed; /* the command, as it was given */
    int status;  /* of its first run; -1 if it had to be stopped */
};

/* The process whose failure is to be cured. */
const struct process *cure_process(const struct analysis *analysis,
                                   const struct findings *findings);

/* What may be worth a run. `pythonpath` is the user's, or NULL. Other Pythons are the caller's to
 * add. */
struct cures cures_propose(struct arena *arena, const struct analysis *analysis,
                           const struct findings *findings, const char *pythonpath);

/* The module that a fatal import did not find, or NULL. */
const char *cure_missing_module(const struct analysis *analysis, const struct findings *findings);

/* A run with a change that exited with 0. */
struct changed_run {
    const struct analysis *analysis; /* NULL if its Python could not be traced */
    const char *verbose_log;         /* in that case, what `python -v` printed */
};

/* A module that the failing run loaded or died in, and that this one left out; or NULL. */
const char *cure_skipped_module(const struct analysis *failing, const struct findings *findings,
                                const struct cure *cure, struct changed_run run);

/* An error of the changed run, unless it has fewer than the failing one; or NULL. */
const struct finding *cure_hidden_error(const struct findings *failing,
                                        const struct findings *changed);

/* A sentence on a module that now comes from another file, or NULL. */
const char *cure_moved_module(struct arena *arena, const struct analysis *failing,
                              const struct analysis *changed);

#endif

/* The answers of `savings`. Any source that they rest on must have been read. */
#ifndef IMPORTTRACE_ANALYSIS_ANSWERS_SAVINGS_H
#define IMPORTTRACE_ANALYSIS_ANSWERS_SAVINGS_H

#include "analysis/answers/fix_command.h"
#include "analysis/answers/overview.h"
#include "analysis/deferral/never_used.h"
#include "analysis/deferral/plan.h"
#include "analysis/remaining/remaining.h"

/* A statement of the plan. */
struct plan_row {
    const char **keep; /* for a shell: the names with which `fix --keep` leaves it as it is */
    size_t keep_count; /* 0 where `fix` edits nothing */
};

struct savings_answer {
    struct overview overview;
    struct savings ranking; /* described: `own_count` of the user's own, then those of libraries */
    size_t own_count;
    size_t own_total, library_total; /* with those that the ranking leaves out */
    struct plan plan;
    struct plan_row *plan_rows;   /* one for each of plan.whole.statements */
    const char *command, *folder; /* that was traced, ready for a shell, and where; or NULL */
    struct fix_command fix;       /* empty if `fix` would edit no statement of the plan */
    const struct never_used *never_used; /* NULL unless uses were recorded */
    const struct remaining *remaining;   /* NULL until savings_find_remaining */
};

/* The ranking keeps the best `most` of the user's own, and as many in libraries. That changes
 * nothing about the items that are kept. */
struct savings_answer savings_answer(const struct analysis *analysis, size_t most,
                                     plan_editor *editor);

/* Adds what start-up would still cost once the whole plan is carried out. */
void savings_find_remaining(struct savings_answer *answer,
                            void (*read)(struct remaining_readings *, struct arena *));

void savings_answer_free(struct savings_answer *answer);

/* The answer of `savings --without`. */
struct what_if_answer {
    struct overview overview;
    const struct module *const *modules; /* that the user named; not its own to free */
    size_t module_count;
    const struct saving *saving; /* described, but judged only if no module was named */
    const struct module **kept;  /* that a named statement imports, and that would still load */
    size_t kept_count;
    struct savings storage;
};

struct what_if_answer what_if_answer(const struct analysis *analysis,
                                     const struct module *const *modules, size_t module_count,
                                     const struct statement *const *statements,
                                     size_t statement_count);

void what_if_answer_free(struct what_if_answer *answer);

#endif

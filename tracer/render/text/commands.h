/* What each command prints. `rows` is the most of each list, or 0 for the default. */
#ifndef IMPORTTRACE_RENDER_TEXT_COMMANDS_H
#define IMPORTTRACE_RENDER_TEXT_COMMANDS_H

#include "analysis/compare/check.h"
#include "analysis/compare/diff.h"
#include "analysis/doctor/findings.h"
#include "analysis/graph/why.h"
#include "render/report.h"
#include "render/text/alerts.h"
#include "render/text/parts.h"

void print_report(struct output *out, const struct report *report);
void print_tree(struct output *out, const struct report *report);
void print_why(struct output *out, const struct why_answer *answer, size_t rows);
void print_diff(struct output *out, const struct diff *diff, size_t rows);
void print_check(struct output *out, const struct check *check, size_t rows);

/* Which findings are in the patch, and why the others are not. */
void print_patch_account(struct output *out, const struct findings *findings);

/* Of the first `count` of them. */
void print_doctor(struct output *out, const struct analysis *analysis,
                  const struct findings *findings, size_t count, size_t rows);

/* It describes the items that it shows. */
void print_ranking(struct output *out, const struct analysis *analysis, struct savings *savings,
                   size_t rows);

/* `modules` are those that the user named. */
void print_what_if(struct output *out, const struct analysis *analysis,
                   const struct module *const *modules, size_t module_count,
                   const struct saving *saving, size_t rows);

#endif

/* What each command prints. `rows` is the most of each list, or 0 for the default. */
#ifndef IMPORTTRACE_RENDER_TEXT_COMMANDS_H
#define IMPORTTRACE_RENDER_TEXT_COMMANDS_H

#include "analysis/answers/doctor.h"
#include "analysis/answers/savings.h"
#include "analysis/answers/tree.h"
#include "analysis/compare/check.h"
#include "analysis/compare/diff.h"
#include "analysis/graph/why.h"
#include "render/report.h"
#include "render/text/alerts.h"
#include "render/text/parts.h"

void print_report(struct output *out, const struct report *report);
void print_tree(struct output *out, const struct tree_answer *answer);
void print_why(struct output *out, const struct why_answer *answer, size_t rows);
void print_diff(struct output *out, const struct diff *diff, size_t rows);
void print_check(struct output *out, const struct check *check, size_t rows);

/* Which findings are in the patch, and why the others are not. */
void print_patch_account(struct output *out, const struct findings *findings);

void print_doctor(struct output *out, const struct doctor_answer *answer, size_t rows);

/* These two have no default for `rows`. */
void print_ranking(struct output *out, const struct savings_answer *answer, size_t rows);
void print_what_if(struct output *out, const struct what_if_answer *answer, size_t rows);

#endif

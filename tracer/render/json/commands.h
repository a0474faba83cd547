/* What each command writes with --json. docs/commands has the keys. */
#ifndef IMPORTTRACE_RENDER_JSON_COMMANDS_H
#define IMPORTTRACE_RENDER_JSON_COMMANDS_H

#include "analysis/compare/check.h"
#include "analysis/compare/diff.h"
#include "analysis/doctor/findings.h"
#include "analysis/graph/why.h"
#include "render/json/evidence.h"
#include "render/json/parts.h"
#include "render/report.h"

void json_report(struct output *out, const struct report *report);
void json_why(struct output *out, const struct why_answer *answer);
void json_diff(struct output *out, const struct diff *diff);
void json_check(struct output *out, const struct check *check);

/* The first `count` of them. */
void json_doctor(struct output *out, const struct analysis *analysis,
                 const struct findings *findings, size_t count);

/* The first `count`, which must be described. */
void json_ranking(struct output *out, const struct analysis *analysis,
                  const struct savings *savings, size_t count);
void json_what_if(struct output *out, const struct analysis *analysis, const struct saving *saving);

#endif

/* What each command writes with --json. docs/json.md has the keys. Each writes one object: the
 * member `key` of a larger one or, for NULL and a `json` that has only its stream, a document. */
#ifndef IMPORTTRACE_RENDER_JSON_COMMANDS_H
#define IMPORTTRACE_RENDER_JSON_COMMANDS_H

#include "analysis/answers/doctor.h"
#include "analysis/answers/report.h"
#include "analysis/answers/savings.h"
#include "analysis/compare/check.h"
#include "analysis/compare/diff.h"
#include "analysis/graph/why.h"
#include "render/json/evidence.h"
#include "render/json/parts.h"

/* The answer needs REPORT_WHOLE. */
void json_report(struct json *json, const char *key, const struct report_answer *answer);
void json_why(struct json *json, const char *key, const struct why_answer *answer);
void json_diff(struct json *json, const char *key, const struct diff *diff);
void json_check(struct json *json, const char *key, const struct check *check);
void json_doctor(struct json *json, const char *key, const struct doctor_answer *answer);
void json_ranking(struct json *json, const char *key, const struct savings_answer *answer);
void json_what_if(struct json *json, const char *key, const struct what_if_answer *answer);

#endif

#ifndef IMPORTTRACE_RENDER_JSON_PLAN_H
#define IMPORTTRACE_RENDER_JSON_PLAN_H

#include "analysis/answers/savings.h"
#include "base/json.h"

/* The member `plan`. */
void json_plan(struct json *json, const struct savings_answer *answer);

#endif

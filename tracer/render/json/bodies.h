#ifndef IMPORTTRACE_RENDER_JSON_BODIES_H
#define IMPORTTRACE_RENDER_JSON_BODIES_H

#include "analysis/answers/lines.h"
#include "base/json.h"

/* The members lines_recorded, lines, callees, without_lines and lines_hint. */
void json_bodies(struct json *json, const struct lines_answer *answer);

#endif

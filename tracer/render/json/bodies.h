#ifndef IMPORTTRACE_RENDER_JSON_BODIES_H
#define IMPORTTRACE_RENDER_JSON_BODIES_H

#include "analysis/analysis.h"
#include "base/json.h"

/* The members lines, callees, without_lines and lines_hint: of one module, or of all for NULL. */
void json_bodies(struct json *json, const struct analysis *analysis, const struct module *module);

#endif

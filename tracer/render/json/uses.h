/* What was loaded but never used. */
#ifndef IMPORTTRACE_RENDER_JSON_USES_H
#define IMPORTTRACE_RENDER_JSON_USES_H

#include "analysis/deferral/never_used.h"
#include "base/json.h"

/* The member never_used, which is null unless uses were recorded. */
void json_never_used(struct json *json, const struct never_used *never_used);

#endif

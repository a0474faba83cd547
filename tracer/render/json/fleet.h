#ifndef IMPORTTRACE_RENDER_JSON_FLEET_H
#define IMPORTTRACE_RENDER_JSON_FLEET_H

#include "analysis/answers/report.h"
#include "base/json.h"

/* {count, p50_us, p95_us} */
void json_per_process(struct json *json, const char *key, struct per_process figures);

/* [{module, importer, file, line, function, source, processes, ...}] */
void json_late(struct json *json, const char *key, struct late_import *const *late, size_t count);

/* The members late, late_us, roles and marks. */
void json_fleet(struct json *json, const struct report_answer *answer);

/* `labels`, as an object. */
void json_labels(struct json *json, const struct process *process);

#endif

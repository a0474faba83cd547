/* Members that the JSON of several commands has. */
#ifndef IMPORTTRACE_RENDER_JSON_PARTS_H
#define IMPORTTRACE_RENDER_JSON_PARTS_H

#include "analysis/graph/savings.h"
#include "base/json.h"

/* An event's arg under its own name, or null if it is absent. */
void json_arg(struct json *json, const struct args *args, enum key key);

/* The member phases_us, from the time of each phase. */
void json_phases(struct json *json, const int64_t *phase_ns);

/* [{module, importer, file, line, place, source}] */
void json_chain(struct json *json, const char *key, const struct span *span);

/* The members importer, file and line, of an `import` that may be NULL. */
void json_site(struct json *json, const struct span *import);

/* [{kind, event, target, text, module, file, line, pid}] */
void json_effects(struct json *json, const char *key, const struct span *const *effects,
                  size_t count);

/* Every document ends with its notes. */
void json_finish(struct json *json, const struct notes *notes);

/* The members verdict, reason, needs_others and use: {file, line} or null. */
void json_judgement(struct json *json, const struct judgement *judgement);

/* The members of a described saving, but for its statements and `own`. */
void json_saving_figures(struct json *json, const struct saving *saving);

/* All its members. */
void json_saving(struct json *json, const struct saving *saving);

void json_savings(struct json *json, const char *key, const struct saving *items, size_t count);

/* The members file, line, importer, function, module, source and owner. */
void json_statement(struct json *json, const struct statement *statement);

void json_statements(struct json *json, const char *key, const struct statement *const *statements,
                     size_t count);

#endif

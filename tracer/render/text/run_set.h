/* What `diff` and `check` both show, as text and as JSON. */
#ifndef IMPORTTRACE_RENDER_TEXT_RUN_SET_H
#define IMPORTTRACE_RENDER_TEXT_RUN_SET_H

#include "analysis/compare/causes.h"
#include "base/json.h"
#include "base/output.h"

/* "41.2 ms importing 90 modules", with the range of the runs if there are several. */
const char *words_run_set(struct arena *arena, const struct run_set *run_set);

/* Up to `rows` of them, each with its modules and the chain that leads to them. */
void print_causes(struct output *out, const struct run_set *run_set, const struct causes *causes,
                  size_t rows);

void print_note_list(struct output *out, const char *const *notes, size_t count);

/* {path, runs, modules, total_us, least_us, most_us, noise_us} */
void json_run_set(struct json *json, const char *key, const struct run_set *run_set);

/* [{name, self_us, runs}] */
void json_measured(struct json *json, const char *key, const struct measured *const *modules,
                   size_t count);

/* [{self_us, modules: [name], chain}] */
void json_causes(struct json *json, const char *key, const struct causes *causes);

#endif

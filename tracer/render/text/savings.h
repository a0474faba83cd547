/* Savings as text and as JSON. */
#ifndef IMPORTTRACE_RENDER_TEXT_SAVINGS_H
#define IMPORTTRACE_RENDER_TEXT_SAVINGS_H

#include "analysis/graph/savings.h"
#include "base/json.h"
#include "base/output.h"

/* A table of `count` described savings, out of `available`. */
void print_savings(struct output *out, const struct saving *items, size_t count, size_t available);

/* Up to `rows` of them, each with its site. */
void print_statements(struct output *out, const struct statement *const *statements, size_t count,
                      size_t rows);

/* The members of a described saving. */
void json_saving(struct json *json, const struct saving *saving);

void json_savings(struct json *json, const char *key, const struct saving *items, size_t count);

/* [{file, line, importer, function, module, source, owner}] */
void json_statements(struct json *json, const char *key, const struct statement *const *statements,
                     size_t count);

#endif

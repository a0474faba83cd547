/* What remains after the deferrals, as part of the answers of `fix` and `savings`. */
#ifndef IMPORTTRACE_RENDER_REMAINING_H
#define IMPORTTRACE_RENDER_REMAINING_H

#include "analysis/remaining/remaining.h"
#include "base/json.h"
#include "base/output.h"

/* It shows the `most` largest costs. */
void print_remaining(struct output *out, const struct remaining *remaining, const char *heading,
                     size_t most);

/* Adds the keys `remaining` and `subcommands` to the open object. */
void json_remaining(struct json *json, const struct remaining *remaining);

#endif

/* Asks Python's parser when the names of import statements are used. */
#ifndef IMPORTTRACE_CLI_SOURCE_USES_H
#define IMPORTTRACE_CLI_SOURCE_USES_H

#include "analysis/remaining/remaining.h"
#include "analysis/uses/reading.h"
#include "cli/source_call.h"

source_reader source_uses_read;

/* The start of a request about the files that the process ran. The caller deletes it. */
cJSON *source_settings(const struct process *process);

/* Absolute, for a file as the process named it. */
const char *source_path(struct arena *arena, const struct process *process, const char *file);

/* Adds `through`: the statements that were running when this one did. A `try` around any of them
 * covers it too. */
void source_add_importers(struct arena *arena, cJSON *object, const struct statement *statement);

/* The `read` of a remaining_input. What cannot be read stays unknown. */
void source_remaining_read(struct remaining_readings *readings, struct arena *arena);

#endif

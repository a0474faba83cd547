/* Asks Python's parser when the names of import statements are used. */
#ifndef IMPORTTRACE_CLI_SOURCE_USES_H
#define IMPORTTRACE_CLI_SOURCE_USES_H

#include "analysis/remaining/remaining.h"
#include "analysis/uses/reading.h"

source_reader source_uses_read;

/* The `read` of a remaining_input. What cannot be read stays unknown. */
void source_remaining_read(struct remaining_readings *readings, struct arena *arena);

#endif

/* Has Python's parser make the changes to source that the doctor's findings ask for. */
#ifndef IMPORTTRACE_CLI_SOURCE_ADVICE_H
#define IMPORTTRACE_CLI_SOURCE_ADVICE_H

#include <cjson/cJSON.h>

#include "analysis/doctor/findings.h"

/* With a `patch_root`, it also makes `findings.patch`, to be applied in that folder. */
void source_advice_add(struct findings *findings, const char *patch_root);

/* The edited `files` below `root`, with their `diff` and `summary`; or NULL, or a `reason` why not.
 * The caller deletes it. */
cJSON *source_advice_edit(const char *root, const struct source_change *changes, size_t count);

#endif

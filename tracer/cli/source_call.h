/* Puts a question about source code to importtrace._source, which has Python's own parser. */
#ifndef IMPORTTRACE_CLI_SOURCE_CALL_H
#define IMPORTTRACE_CLI_SOURCE_CALL_H

#include <cjson/cJSON.h>

#include "base/memory.h"

/* The reply, which the caller deletes; or NULL, with the reason in `why`. `python` is NULL for the
 * interpreter that importtrace is installed in. It must never come from a trace that the user
 * handed over, since it is run. */
cJSON *source_call(struct arena *arena, const char *python, const cJSON *request, const char **why);

/* A member of a reply, which may be NULL. */
const char *source_text(const cJSON *object, const char *key, const char *otherwise);

#endif

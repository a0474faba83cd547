/* The Python processes that run importtrace._source. Each starts at its first question and stays
 * until this command ends, so that it starts only once and parses each file only once. */
#ifndef IMPORTTRACE_CLI_SOURCE_PROCESS_H
#define IMPORTTRACE_CLI_SOURCE_PROCESS_H

#include <cjson/cJSON.h>
#include <stdbool.h>

#include "base/memory.h"

struct source_question {
    const char *package; /* the folder that holds _source */
    const char *request; /* JSON on one line */
};

/* The reply, which the caller deletes; or NULL, with the reason in `why`. `absent` tells a missing
 * interpreter, or a version manager's stub for one, from a failure. */
cJSON *source_process_ask(struct arena *arena, const char *python, struct source_question question,
                          const char **why, bool *absent);

#endif

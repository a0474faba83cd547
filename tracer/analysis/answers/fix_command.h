/* The `importtrace fix` command that carries out a plan, made from the command that was traced. */
#ifndef IMPORTTRACE_ANALYSIS_ANSWERS_FIX_COMMAND_H
#define IMPORTTRACE_ANALYSIS_ANSWERS_FIX_COMMAND_H

#include "analysis/analysis.h"

struct fix_command {
    const char *text;   /* ready for a shell, but for each REDACTED; or NULL */
    const char **notes; /* sentences on what the user must fill in or add */
    size_t note_count;
};

/* `traced` is the command of the first process, ready for a shell. */
struct fix_command fix_command_for(struct arena *arena, const struct analysis *analysis,
                                   const char *traced);

#endif

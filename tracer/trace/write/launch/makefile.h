/* Finds the recipe lines that make would run for some goals. It knows plain rules and variables,
 * and nothing of functions, patterns, conditions or what is up to date. */
#ifndef IMPORTTRACE_TRACE_WRITE_LAUNCH_MAKEFILE_H
#define IMPORTTRACE_TRACE_WRITE_LAUNCH_MAKEFILE_H

#include "trace/write/launch/shell.h"

typedef void recipe_visitor(const char *line, void *context);

/* It cuts `text` up. `words` are make's goals and NAME=VALUE arguments, and end in NULL. */
void makefile_find_recipes(char *text, const char **words, const char **environment,
                           recipe_visitor *visit, void *context);

#endif

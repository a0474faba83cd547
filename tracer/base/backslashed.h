/* Keeps text literal in a glob pattern or a shell's script. */
#ifndef IMPORTTRACE_BASE_BACKSLASHED_H
#define IMPORTTRACE_BASE_BACKSLASHED_H

#include "base/memory.h"

/* With a backslash before each of the `special` characters. */
const char *backslashed(struct arena *arena, const char *text, const char *special);

#endif

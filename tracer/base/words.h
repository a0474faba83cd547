/* Quantities, lists and quoting, as people and shells read them. Results live in the arena. */
#ifndef IMPORTTRACE_BASE_WORDS_H
#define IMPORTTRACE_BASE_WORDS_H

#include <stdint.h>

#include "base/memory.h"

/* "12.3 ms" */
const char *words_time(struct arena *arena, int64_t nanoseconds);

/* "340 KB", "12.5 MB" */
const char *words_memory(struct arena *arena, int64_t kilobytes);

/* "1 module", "1,200 modules", "2 processes" */
const char *words_count(struct arena *arena, int64_t count, const char *noun);

/* "a, b or c", for the conjunction "or". */
const char *words_list(struct arena *arena, const char *const *items, size_t count,
                       const char *conjunction);

/* The bytes that the first `most` characters take, so that a cut there splits no character. */
int utf8_prefix_length(const char *text, size_t most);

/* The first `most` characters, followed by "..." if there are more. */
const char *words_shortened(struct arena *arena, const char *text, size_t most);

/* Quoted for a POSIX shell, if it needs to be. */
const char *words_shell_quoted(struct arena *arena, const char *word);

/* With a backslash before each of the `special` characters. */
const char *backslashed(struct arena *arena, const char *text, const char *special);

#endif

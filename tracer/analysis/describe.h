/* How the things in a trace are written for people. Results live in the arena or the trace. */
#ifndef IMPORTTRACE_ANALYSIS_DESCRIBE_H
#define IMPORTTRACE_ANALYSIS_DESCRIBE_H

#include "analysis/failures.h"

/* "12.3 ms" */
const char *words_time(struct arena *arena, int64_t nanoseconds);
const char *words_cpu(struct arena *arena, int64_t microseconds);

/* "340 KB", "12.5 MB" */
const char *words_memory(struct arena *arena, int64_t kilobytes);

/* "1 module", "1,200 modules", "2 processes" */
const char *words_count(struct arena *arena, int64_t count, const char *noun);

/* "a, b or c", for the conjunction "or". */
const char *words_list(struct arena *arena, const char *const *items, size_t count,
                       const char *conjunction);

/* Relative to its library or to the process's working directory, where it is below one. */
const char *words_path(const struct process *process, const char *file);

/* "app/cli.py:12", for a span with `file` and `line`; an extension's name; or else NULL. */
const char *words_site(struct arena *arena, const struct span *span);

/* "from .models import User", "import_module('x')": an `import` or `lazy` as source. */
const char *words_import(struct arena *arena, const struct span *span);

/* The same, with "  [in main]" if a function or class holds it. */
const char *words_statement(struct arena *arena, const struct span *span);

/* "main thread", "thread 4711, worker", "greenlet 2" */
const char *words_track(struct arena *arena, const struct track *track);

/* "python app.py --fast" */
const char *words_command_line(struct arena *arena, const struct process *process);

/* Quoted for a POSIX shell, if it needs to be. */
const char *words_shell_quoted(struct arena *arena, const char *word);

/* "ModuleNotFoundError: No module named 'x'", for an `import` or `module` that ended in `error`. */
const char *words_error(struct arena *arena, const struct span *span, const char *error);
const char *words_failure(struct arena *arena, const struct failure *failure);

#endif

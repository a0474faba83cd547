/* How the things in a trace are written for people. Results live in the arena or the trace. */
#ifndef IMPORTTRACE_ANALYSIS_DESCRIBE_H
#define IMPORTTRACE_ANALYSIS_DESCRIBE_H

#include "analysis/chain.h"
#include "analysis/failures.h"
#include "base/words.h"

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

/* "ModuleNotFoundError: No module named 'x'", for an `import` or `module` that ended in `error`. */
const char *words_error(struct arena *arena, const struct span *span, const char *error);
const char *words_failure(struct arena *arena, const struct failure *failure);

/* "app.py:12", or else what was running. */
const char *place_of_span(struct arena *arena, const struct span *span);

/* Where a step of a chain is, and what it does: "import json", or "runs json" with no import. */
const char *place_of_link(struct arena *arena, const struct link *link);
const char *words_link(struct arena *arena, const struct link *link);

/* What went wrong in a span of any category, or NULL. */
const char *words_problem(struct arena *arena, const struct span *span);

/* What a `finder` answered, and the path entry that it searched or NULL. */
const char *words_finder_outcome(const struct span *finder);
const char *words_finder_entry(const struct span *finder);

/* "12.3 ms, 40 modules and 2.1 MB" */
const char *words_cost(struct arena *arena, struct cost cost);

/* "subprocess git" */
const char *words_effect(struct arena *arena, const struct span *effect);

/* Both attempts of an import at Python 2's level -1, and what a miss cost. NULL for any other. */
const char *words_attempts(struct arena *arena, const struct span *import);

/* "asked for at main.py:6, through inspect.getmodule", or NULL. */
const char *words_asker(struct arena *arena, const struct span *span);

#endif

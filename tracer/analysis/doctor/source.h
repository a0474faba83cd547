/* Questions about the program's source, which may be absent or changed. Those about words search
 * its text. Those about structure go to Python's parser, through syntax.h. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_SOURCE_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_SOURCE_H

#include "analysis/doctor/syntax.h"
#include "base/near_names.h"

/* Of a .py file as a trace names it; NULL for NULL, and if it cannot be read. */
const struct string_list *source_lines(struct doctor *doctor, const struct span *span,
                                       const char *file);

/* The line that a span's `file` and `line` name, with its indentation, or NULL. */
const char *source_at(struct doctor *doctor, const struct span *span);

/* A line as a finding may quote it: without indentation, comment or the text of string literals.
 * The lines themselves are only for searching, since they may hold secrets. */
const char *source_quote(struct doctor *doctor, const struct string_list *lines, size_t number);

/* The same for the line that a span names, or NULL. */
const char *source_quote_at(struct doctor *doctor, const struct span *span);

/* The import statement that starts on a line, written as one line; or "". */
const char *source_statement(struct doctor *doctor, const struct string_list *lines, size_t number);

/* The same for the statement that a span names. */
const char *source_statement_at(struct doctor *doctor, const struct span *span);

enum guard {
    GUARD_UNKNOWN,
    GUARD_NONE,
    GUARD_TRY /* a `try` or `with` in the same function encloses it */
};

enum guard source_guard(struct doctor *doctor, const struct span *import);

/* The innermost `try` of the line's function that could catch what it raises, or NULL. */
const struct syntax_block *source_try_around(struct doctor *doctor, const struct string_list *lines,
                                             size_t number);

/* Whether the handler of the `try` around it always raises an error of its own, or exits. */
bool source_handler_raises(struct doctor *doctor, const struct span *import);

/* Where the module's name starts, if the line starts an import statement; or NULL. */
const char *source_imported(const char *line);

/* Whether any line imports the module by that absolute name. */
bool source_imports(struct doctor *doctor, const struct string_list *lines, const char *module);

/* The first line after `after` of a top-level statement that defines, assigns or from-imports
 * `name`; or 0. */
size_t source_binding_line(struct doctor *doctor, const struct string_list *lines, const char *name,
                           size_t after);

/* The first line that defines or assigns `name` at any depth, or 0. */
size_t source_definition_line(struct doctor *doctor, const struct string_list *lines,
                              const char *name);

/* Offers the names that are defined or assigned without indentation. */
void source_offer_bindings(struct doctor *doctor, const struct string_list *lines,
                           struct near_names *near);

bool source_mentions(const struct string_list *lines, const char *word);

/* False only if the source is there and cannot bind `name`. */
bool source_may_bind(const struct string_list *lines, const char *name);

/* Where that identifier stands in the line, outside its comment; or NULL. */
const char *source_find_word(const char *text, const char *word);

size_t source_indent(const char *line);

/* The length of the identifier that starts here. */
size_t source_word(const char *text);

/* Whether an import statement can spell this dotted name. */
bool name_is_importable(const char *name);

#endif

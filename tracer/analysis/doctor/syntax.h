/* What Python's parser finds in a source file. Asking may start a Python, so do it only
 * about something that has gone wrong. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_SYNTAX_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_SYNTAX_H

#include "analysis/doctor/doctor.h"

/* A definition or an assignment, or a name of a top-level from-import. */
struct syntax_binding {
    const char *name;
    size_t line;
    bool is_top, is_import;
};

struct syntax_import {
    const char *module; /* with the dots of a relative one */
    const char *text;   /* the whole statement, on one line */
    size_t line;
    bool is_top;
};

enum block_kind {
    BLOCK_FUNCTION,
    BLOCK_TRY,      /* that has a handler */
    BLOCK_SUPPRESS, /* a `with` that catches, as suppress() and raises() do */
    BLOCK_LOCK,     /* a `with` on something named for a lock */
    BLOCK_WITH
};

struct line_set {
    size_t *items, count;
};

struct syntax_block {
    enum block_kind kind;
    size_t line;        /* of its keyword */
    size_t first, last; /* of its body */

    /* Of all the handlers of a `try`. */
    size_t handler_first, handler_last;
    const struct string_list *calls;
    struct line_set raise_lines;      /* in them, or under a test of a name that they set */
    struct line_set after_loop_lines; /* that raise when a loop around the `try` has run out */

    /* What the handler of an ImportError does on every path. */
    bool never_goes_on; /* it raises or exits. The first handler stands in, if there is none */
    bool exits;
    int64_t returns; /* a number, or 0 */
};

/* Each list is in the order of the source. All are empty if it is absent or cannot be parsed. */
struct syntax {
    bool is_parsed;
    bool is_empty; /* it has only comments and docstrings */
    struct syntax_binding *bindings;
    struct syntax_import *imports;
    struct syntax_block *blocks;
    size_t binding_count, import_count, block_count;
};

/* `lines` are from source_lines, and may be NULL. */
const struct syntax *syntax_of(struct doctor *doctor, const struct string_list *lines);

/* Says that a source will be needed, so that it is parsed along with the next. True if it
 * was neither parsed nor expected before. */
bool syntax_expect(struct doctor *doctor, const struct string_list *lines);

/* Steps outwards through the blocks whose bodies hold the line, from `inner` or from NULL. Gives
 * NULL at the top of the line's function or module. */
const struct syntax_block *syntax_block_around(const struct syntax *syntax, size_t line,
                                               const struct syntax_block *inner);

#endif

/* When a module needs a name that it imports, going by the indentation of its source. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_FIRST_USE_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_FIRST_USE_H

#include "trace/args.h"

/* The most pressing comes last. */
enum use_kind {
    USE_UNKNOWN,
    USE_LATER, /* only in the bodies of functions, if at all */
    USE_IN_ANNOTATION,
    USE_AT_IMPORT
};

struct use {
    enum use_kind kind;
    size_t line; /* 0 unless it is needed before a function runs */
};

/* The first of the most pressing kind, past the statement on line `after`. */
struct use first_use(const struct string_list *lines, const char *name, size_t after);

/* The last line of the statement or block that starts on a line. */
size_t source_block_end(const struct string_list *lines, size_t number);

#endif

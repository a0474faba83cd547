/* The evidence on who uses the names that an import statement binds: the reads that the trace
 * recorded, and what Python's parser says of the source. analysis/deferral judges by it. */
#ifndef IMPORTTRACE_ANALYSIS_USES_USES_H
#define IMPORTTRACE_ANALYSIS_USES_USES_H

#include "analysis/analysis.h"

/* Whether the trace has the uses in libraries too, and not only those in the user's own code. */
bool uses_recorded(const struct analysis *analysis);

/* What the parser says of a statement. */
enum source_use {
    SOURCE_USE_UNREAD,
    SOURCE_USE_UNCLEAR,   /* changed, unparsable, or bound in a way that an edit cannot follow */
    SOURCE_USE_AT_IMPORT, /* its module's body uses it */
    SOURCE_USE_LATER,     /* only functions or other modules can use it */
    SOURCE_USE_TYPING,    /* only annotations that are never evaluated */
    SOURCE_USE_NONE       /* it is there for its effect, or dead */
};

struct source_reading {
    enum source_use use;
    const char *reason;
    int64_t line;
    bool may_harm; /* deferring it may change what the program does, though no code used it */
    const char
        *caught; /* names a `try` further out that its failure would no longer reach, or NULL */
};

/* The texts are copied. */
void uses_add_source(const struct analysis *analysis, const struct statement *statement,
                     struct source_reading reading);

/* The body of `module` calls or assigns to `target`, a dotted name, which is copied. */
void uses_add_effect(const struct analysis *analysis, const struct module *module,
                     const char *target, int64_t line, bool is_decorator);

/* Its source file, or NULL. */
const char *uses_file_of(const struct module *module);

struct source_request {
    const struct statement **statements;
    size_t statement_count;
    const struct module **modules; /* whose bodies are searched for effects */
    size_t module_count;
};

/* It calls uses_add_source for each statement, and uses_add_effect for each effect. */
typedef void source_reader(const struct analysis *analysis, const struct source_request *request);

/* Whether advice may rest on its source: it is the user's own, or uses were recorded. */
bool uses_may_read(const struct analysis *analysis, const struct statement *statement);

#endif

/* Whether an import statement can be deferred: who uses the names that it binds, and when. The
 * evidence is the uses that `run --uses` recorded, and what Python's parser says of the source. */
#ifndef IMPORTTRACE_ANALYSIS_USES_USES_H
#define IMPORTTRACE_ANALYSIS_USES_USES_H

#include "analysis/analysis.h"

/* In rising order: several statements have the highest of their verdicts. */
enum verdict {
    VERDICT_DEFERRABLE,
    VERDICT_UNKNOWN,
    VERDICT_NEEDED,
    VERDICT_COUNT
};

extern const char *const verdict_names[VERDICT_COUNT];

struct judgement {
    enum verdict verdict;
    const struct statement *statement; /* that decided it */
    const char *reason;                /* a lower-case clause, with the place of the use */
    const char *file;                  /* of the use, or NULL */
    int64_t line;
    bool needs_others; /* it is deferrable, but only if the code that uses it is deferred too */
};

/* Whether the trace has uses. Without them, only the source can settle a verdict. */
bool uses_recorded(const struct analysis *analysis);

/* The verdict on deferring these statements, by index, together. A use does not count if it is in
 * code that would then not run, or that can itself be deferred. The reason lives in `arena`. It
 * calls digraph_lost. */
struct judgement uses_judge(const struct analysis *analysis, struct indexes statements,
                            struct arena *arena);

/* One for each statement, with all of them deferred together. It calls digraph_lost. */
struct judgement *uses_judge_each(const struct analysis *analysis, struct indexes statements,
                                  struct arena *arena);

/* The verdict on one statement, given the statements that are deferred and the modules that then
 * stay unloaded. Each is a flag by index, or NULL for none. */
enum verdict uses_verdict_given(const struct analysis *analysis, const struct statement *statement,
                                const bool *deferred, const bool *unloaded);

/* Takes a flag for each statement, and clears the fewest so that the rest can be deferred together,
 * with no verdict above `worst`. */
void uses_keep_deferrable(const struct analysis *analysis, bool *deferred, enum verdict worst);

struct unused_package {
    const struct module *costliest;
    struct cost cost;
};

/* What would stay unloaded if every name were imported at its first use. */
struct never_used {
    const struct module **modules; /* costliest first; none unless uses were recorded */
    size_t module_count;
    struct cost cost;
    bool *has_module;                /* by module index */
    struct unused_package *packages; /* the same modules by package, costliest first */
    size_t package_count;
    const struct statement **statements; /* whose module would load, and use none of its names */
    size_t statement_count;
};

const struct never_used *uses_never_used(const struct analysis *analysis);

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
    const char *reason; /* is copied */
    int64_t line;
};

void uses_add_source(const struct analysis *analysis, const struct statement *statement,
                     struct source_reading reading);

/* The body of `module` calls or assigns to `target`, a dotted name, which is copied. */
void uses_add_effect(const struct analysis *analysis, const struct module *module,
                     const char *target, int64_t line);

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

/* Whether the parser has not been asked about it, and could change its verdict. */
bool uses_wants_source(const struct analysis *analysis, const struct statement *statement);

#endif

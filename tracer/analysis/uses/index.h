/* The recorded uses, sorted by the statement that bound the name. Only this folder includes it. */
#ifndef IMPORTTRACE_ANALYSIS_USES_INDEX_H
#define IMPORTTRACE_ANALYSIS_USES_INDEX_H

#include "analysis/uses/uses.h"

/* One name of a statement. */
struct binding {
    const struct statement *statement;
    bool is_used; /* after uses_never_used: even if all else is deferred */
};

struct use {
    const struct args *args;
    const struct module *during;    /* that was running; NULL for the program itself */
    struct binding *binding;        /* NULL for a submodule, or if it needs no statement */
    const struct binding *feeds;    /* where a `from` import copied it, or NULL */
    const struct module *submodule; /* that was read as an attribute of its package, or NULL */
};

/* A sign that a module did something to code outside it. */
struct outside_effect {
    const struct module *of, *on; /* `on` is NULL for the program */
    const char *file;
    int64_t line;
    const char *target; /* what its body acts on; NULL if instead its code ran while `on` did */
};

struct statement_uses {
    struct binding *bindings; /* in the order of its fromlist; none if it was never watched */
    size_t binding_count;
    const struct use **uses; /* of its names, and of the submodules that it was first to load */
    size_t use_count;
    const struct outside_effect **effects; /* of the modules that it was first to load */
    size_t effect_count;
    bool guarded;
    const char *unwatched; /* why a use could have gone unseen, or NULL */
    struct source_reading source;
};

struct uses {
    bool recorded;
    struct statement_uses *of_statement;
    struct use **all;
    size_t count;
    struct never_used *never_used;
    struct order *order;
    bool *body_was_read; /* by module */
    struct arena *arena; /* the profile's */
};

/* Built at the first call. */
struct uses *uses_of(const struct analysis *analysis);

void effects_add_traced(const struct analysis *analysis);

#endif

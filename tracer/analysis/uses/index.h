/* The recorded uses, sorted by the statement that bound the name. */
#ifndef IMPORTTRACE_ANALYSIS_USES_INDEX_H
#define IMPORTTRACE_ANALYSIS_USES_INDEX_H

#include "analysis/uses/uses.h"

/* One name of a statement. */
struct binding {
    const struct statement *statement;
    const char *name;        /* the global that it binds; NULL in older traces */
    const struct use **uses; /* its reads by code that ran */
    size_t use_count;
    const char *unknown; /* why another read cannot be ruled out, or NULL */
};

struct use {
    const char *name, *file;
    const char *function; /* NULL at module level, and in older traces */
    int64_t line;
    bool after_ready;
    const struct module *reader;    /* whose code it is in; NULL for a script, or if not known */
    const struct module *during;    /* that is known to have been loading, or NULL */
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
    bool recorded;     /* with --uses, so for libraries too */
    bool has_evidence; /* some statement has bindings */
    struct statement_uses *of_statement;
    struct use **all;
    size_t count;
    bool *body_was_read; /* by module */
    struct arena *arena; /* the profile's */
};

/* Built at the first call. */
struct uses *uses_of(const struct analysis *analysis);

/* Needs the statements' bindings. Adds to `uses->all`, and sets each binding's `unknown`. */
void reads_add_all(const struct analysis *analysis);

/* Why the reads in this process may be incomplete, or NULL. */
const char *reads_why_incomplete(const struct analysis *analysis, const struct process *process);

/* Why the process may have stopped short of a use, or NULL. */
const char *why_ended_early(const struct analysis *analysis, const struct process *process);

void effects_add_traced(const struct analysis *analysis);

/* Code of the module `of` made that use while `on`, or for NULL the program, was running. */
void effects_add_call(const struct analysis *analysis, const struct module *of,
                      const struct module *on, const struct use *use);

#endif

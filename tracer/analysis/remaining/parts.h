/* What remaining_find takes and gives. */
#ifndef IMPORTTRACE_ANALYSIS_REMAINING_PARTS_H
#define IMPORTTRACE_ANALYSIS_REMAINING_PARTS_H

#include "analysis/deferral/deferral.h"

/* What the parser says of a statement, in the words of _source/uses.py. "" where it is unknown. */
struct holder_reading {
    const struct statement *statement;
    const char *use, *kind, *reason;
};

struct command_reading {
    const struct module *module; /* NULL for the entry script */
    const struct span *span;     /* of the process in which `file` has its meaning */
    const char *file;
    const char *framework; /* with which it declares a command or options, or NULL */
    bool has_subcommands;  /* it adds a subcommand to a group or a parser */
};

struct remaining_readings {
    struct holder_reading *holders;
    size_t holder_count;
    struct command_reading *files; /* the user's own that still run */
    size_t file_count;
};

struct remaining_input {
    const struct deferral *deferral; /* tells why each statement stays */
    const bool *gone;                /* by module */
    const char *root;                /* from which files are named, or NULL */
    /* Fills in the readings, with their texts in the arena. */
    void (*read)(struct remaining_readings *readings, struct arena *arena);
};

/* A library, with all that only it needs; or the body of one of the user's modules. */
struct remaining_cost {
    const char *name;
    struct cost cost;
    const char *file; /* of the user's statement that holds it */
    int64_t line;
    size_t other_statements; /* of the user's that import it too */
    const char *reason, *advice;
};

/* Subcommands that all load, although a run needs one at most. */
struct subcommands {
    const char **modules;
    size_t count; /* 0 if there is no such advice */
    const char *framework, *advice;
    const char *file; /* of the first statement that loads them */
    int64_t line;
    struct cost saved;  /* when none of them loads */
    int64_t alone_ns;   /* the same time, if no import is deferred */
    int64_t typical_ns; /* the median of what is saved when one does */
    int64_t least_ns;   /* when the costliest does */
};

struct remaining {
    struct remaining_cost *costs; /* the largest first. No time is in two of them */
    size_t count;
    struct subcommands subcommands;
};

#endif

/* The one model of deferral, which `savings`, the page and `fix` all ask. It is the import graph
 * with a vertex added for each name that a module-level import statement binds. An arc means "if
 * this is needed, so is that". Take this program:
 *
 *     app.py   from kit import near, far       kit.py   from a import near
 *              near()                                   from b import far
 *
 *     app ==> app.near --> kit ==> kit.near --> a
 *     app ==> app.far  --> kit ==> kit.far  --> b
 *     app --> app.near --> kit.near             app.far --> kit.far
 *
 * A module needs each name that it imports (==>), and deferring the name removes that one arc. A
 * name needs the modules that give it. Code needs the names that it read, and a name that is copied
 * from another module needs the original. What the program can no longer reach is gone. Here `b`
 * goes if app.far and kit.far are both deferred, and no edit gets rid of `a`. */
#ifndef IMPORTTRACE_ANALYSIS_DEFERRAL_DEFERRAL_H
#define IMPORTTRACE_ANALYSIS_DEFERRAL_DEFERRAL_H

#include "analysis/uses/index.h"

/* One name of a module-level import statement. Those of a statement are adjacent. */
struct name {
    const struct statement *statement;
    const struct module *holder;   /* that has the statement; NULL for the entry script */
    const char *imported;          /* its entry in the fromlist, or NULL */
    const char *bound;             /* the global; a guess if it is neither watched nor surveyed */
    const struct binding *binding; /* NULL if its reads were not watched */
    const struct use *use;         /* the first read that needs it, or NULL */
    bool is_read_by_body;          /* of its module, which only some edits can put off */
    uint32_t vertex;

    /* Its edit. The sizes are estimates until the editor has surveyed the file. */
    bool surveyed;
    bool skips_editor; /* it is a library's, or its source cannot be read */
    bool needs_table;  /* other modules get it from a module __getattr__ */
    unsigned places;   /* that change, beside the statement */
    const char *with;  /* what must move with the statement, or NULL */

    const char *doubt; /* why the trace alone does not show that it can be deferred, or NULL */
    const char *left;  /* why it must stay as it is, or NULL */
    bool chosen;       /* it is deferred */
    bool committed;    /* deferral_choose takes it as deferred already */
};

enum purpose {
    FOR_VERDICTS, /* on deferring a statement and nothing else, so any read by its module counts */
    FOR_PLAN,     /* the editor has the say on the user's own files */
    FOR_TRIAL     /* the same, without libraries' names; and a run will show what has an effect */
};

/* Vertices are the nodes of the import graph, with their indexes, and then the names. */
struct deferral {
    const struct analysis *analysis;
    enum purpose purpose;
    struct name *names;
    size_t name_count, vertex_count;
    struct name **first_of; /* by statement; NULL if it has no names */
    int64_t *gain_ns;       /* by vertex: what the run saves without it */
    bool *gone;             /* by vertex, with the chosen names deferred */

    const struct module **hoisted; /* in the order in which they loaded: see hoist.h */
    size_t hoisted_count;

    struct arc *arcs;
    const struct use **reads; /* by arc: the read that it stands for, or NULL */
    size_t arc_count;
    struct digraph digraph;
    struct lookup copies; /* by module and name: the names that `from module import name` binds */
    struct strings texts;

    bool *supposed;        /* by vertex: scratch space for verdicts, all false between them */
    bool *never_needed;    /* kept by deferral_never_needed */
    struct cycles *cycles; /* kept by cycle_broken */
    struct arena arena;
};

#define EACH_NAME(each, deferral, of)                                                              \
    for (struct name * (each) = (deferral)->first_of[(of)->index];                                 \
         (each) && (each) < (deferral)->names + (deferral)->name_count &&                          \
         (each)->statement == (of);                                                                \
         (each)++)

void deferral_build(struct deferral *deferral, const struct analysis *analysis,
                    enum purpose purpose);
void deferral_free(struct deferral *deferral);

/* The model for verdicts. Built at the first call, and kept with the analysis. */
struct deferral *deferral_of(const struct analysis *analysis);

/* A label is a statement's index, or this one: it is on the arcs by which a module imports a name,
 * or by which a trial was seen to load a module. */
uint32_t deferral_label(const struct deferral *deferral, uint32_t vertex);

/* The name that the arc imports, or NULL for any other kind of arc. */
struct name *deferral_name_of_arc(const struct deferral *deferral, const struct arc *arc);

/* NULL for the program and for a name. */
const struct module *deferral_module(const struct deferral *deferral, uint32_t vertex);

/* Whether the module is among the flagged vertices in every process that loaded it. */
bool deferral_has_module(const struct deferral *deferral, const bool *flags,
                         const struct module *module);

/* Whether the chosen edits leave it unloaded. False for NULL, which is the entry script. */
bool deferral_unloads(const struct deferral *deferral, const struct module *module);

/* Works out `gone` from `chosen`. */
void deferral_settle(struct deferral *deferral);

/* Brings back a gone vertex, and all that it needs. The result, which is what came back, lasts
 * until the next search of the digraph. */
struct indexes deferral_restore(struct deferral *deferral, uint32_t vertex);

/* The gone vertices that these lead to, or with `backwards`, that lead to these. It includes them,
 * and lasts until the next search of the digraph. */
struct indexes deferral_connected(const struct deferral *deferral, struct indexes vertices,
                                  bool backwards);

/* Leaves every name of the statement. False if they were all left already. */
bool deferral_leave(struct deferral *deferral, const struct statement *statement, const char *why);

/* Has the trace alone decide on the name. */
void deferral_skip_editor(struct name *name);

/* Leaves the statements through which the module loaded, with the same result. */
bool deferral_keep_loaded(struct deferral *deferral, const struct module *module, const char *why);

/* Says that the program imports the module whatever is deferred. */
void deferral_require(struct deferral *deferral, const struct module *module);

/* Says that `from holder import global` needs the name. Call deferral_index after the last. */
void deferral_provide(struct deferral *deferral, const struct name *name, const char *global);
void deferral_index(struct deferral *deferral);

/* Lowers the modules' times to those of another run. */
void deferral_add_times(struct deferral *deferral, const struct profile *other);

/* Takes in a run with the chosen edits. True if it loaded something that was expected to go. */
bool deferral_learn(struct deferral *deferral, const struct profile *trial);

/* Chooses, among the names that are not left, those whose edits are worth their price, and settles.
 * It leaves any to which verdict_objects. Returns how many it chose, without the committed ones. */
size_t deferral_choose(struct deferral *deferral);

#endif

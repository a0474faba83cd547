/* What every format of `export` says of one process. */
#ifndef IMPORTTRACE_ANALYSIS_EXPORT_PROCESS_H
#define IMPORTTRACE_ANALYSIS_EXPORT_PROCESS_H

#include "analysis/evidence/ending.h"
#include "analysis/export/ids.h"
#include "analysis/flame.h"
#include "analysis/fleet/roles.h"
#include "analysis/profile.h"

struct label {
    const char *key, *value;
};

/* The lists of a process. A format asks for the one that it writes, and the others stay empty. */
enum export_list {
    EXPORT_NO_LIST,
    EXPORT_MODULES,
    EXPORT_LOADS,
    EXPORT_NODES
};

/* A module that ran in this process. One that was in mid-import at a fork counts for the parent. */
struct exported_module {
    const struct module *module;
    struct id id;
    struct import_site site;
    int64_t unix_ns; /* when it started */
    bool late;
};

/* One run of a module's code. */
struct exported_load {
    const struct span *span;
    struct id id, parent; /* the latter of the load that it is inside, or else of the process */
    struct import_site site;
    enum module_state state;
    int64_t start_unix_ns, end_unix_ns, self_ns;
    bool late;
};

struct exported_node {
    struct tree_node tree;      /* its `parent` is an index in the process's `nodes` */
    int64_t modules, memory_kb; /* its own */
    bool late;
};

struct exported_process {
    const struct process *process;
    struct id id;
    const char *name; /* its own, or else its command line */
    const char *role;
    const char *ending;  /* one of ending_names */
    bool complete;       /* it neither died nor went unwatched */
    const char *problem; /* why it is not, as a clause; or NULL */
    const struct label *labels;
    size_t label_count;
    const char *label_text;               /* "service=shop,version=7" */
    const char *service, *version, *host; /* the values of those labels, or NULL */
    struct member member;
    bool has_clock;  /* a log has none */
    int64_t unix_ns; /* when it started, to the millisecond */
    struct profile profile;

    struct exported_module *modules;
    size_t module_count;
    struct exported_load *loads;
    size_t load_count;
    int64_t loads_end_unix_ns; /* when the last of those ended, or else when the process started */
    struct exported_node *nodes; /* of one track after another */
    size_t node_count;

    struct arena *arena; /* lasts as long as this does */
};

/* Roles and endings can depend on other files, so they are worked out from an outline of all. */
struct family {
    const struct member *members;
    const struct process_ending *endings;
    struct lookup by_start;
    struct arena arena;
};

struct family family_of(const struct trace *outline);
void family_free(struct family *family);

/* Calls `take` with each process of the trace. One that `family` lacks is judged by its trace. */
void exported_processes(const struct trace *trace, const struct family *family,
                        enum export_list list,
                        void (*take)(void *context, const struct exported_process *exported),
                        void *context);

/* Part of exported_processes. */
void exported_add_list(struct exported_process *exported, enum export_list list);

#endif

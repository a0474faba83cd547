/* Where the time went: by phase, module, package and statement. Figures are added up over the
 * median process of each group of like ones. The other processes only add what they alone show: a
 * module or statement that no median process has is listed, and costs nothing. */
#ifndef IMPORTTRACE_ANALYSIS_PROFILE_H
#define IMPORTTRACE_ANALYSIS_PROFILE_H

#include "analysis/fleet/groups.h"
#include "analysis/owner.h"
#include "analysis/phase.h"
#include "base/near_names.h"

/* In rising order: a module has the highest state that any attempt reached. */
enum module_state {
    MODULE_UNSEEN, /* only imported from sys.modules, where other code had put it */
    MODULE_NOT_FOUND,
    MODULE_PRELOADED, /* before tracing began */
    MODULE_RAISED,
    MODULE_UNFINISHED,
    MODULE_LOADED,
    MODULE_STATE_COUNT
};

extern const char *const module_state_names[MODULE_STATE_COUNT];

/* What a set of modules costs: self time, self memory, and how many of them load. */
struct cost {
    int64_t time_ns, memory_kb;
    size_t modules;
};

/* A top-level name and all below it. */
struct package {
    const char *name;
    enum owner owner;
    struct cost self;
    struct cost retained; /* what would go if none of its modules were imported */
    int64_t total_ns;     /* spent inside any of its modules, nested imports included */
    int64_t cpu_us, hits;
    struct module *first_module; /* the rest follow by next_in_package */
};

struct module {
    const char *name;
    size_t index; /* in profile.modules */
    struct package *package;
    struct module *next_in_package;
    enum module_state state;
    enum owner owner;
    const struct span *span; /* the first `module` span that reached `state`, or NULL */
    size_t runs;             /* more than 1 after a reload, or in unlike processes */

    int64_t self_ns;               /* without nested modules, collections and lock waits */
    int64_t total_ns;              /* with them: the cumulative time of -X importtime */
    int64_t phase_ns[PHASE_COUNT]; /* self_ns, plus the collections and lock waits that hit it */
    int64_t cpu_us, memory_kb;     /* without nested modules */
    int64_t queued_ns;             /* the waits for a core that were left out of phase_ns */
    int64_t hits;                  /* imports answered from sys.modules, counted repeats included */
    size_t effects;

    struct cost retained;           /* itself, and all that can be reached only through it */
    const struct module *dominator; /* the nearest module that retains it; NULL for the program */
};

/* An import statement or call, for one target: `import a, b` is two. */
struct statement {
    uint32_t index; /* in profile.statements */
    enum owner owner : 8;
    bool is_native : 1;   /* see import_is_native */
    bool in_function : 1; /* its first run was in one */
    bool is_indirect : 1; /* C code or a lazy import made it, and no statement that ran there */
    const char *file;
    int64_t line;
    const char *target;
    const struct span *span; /* its first `import`, with `importer`, `function`, `fromlist`... */
    int64_t total_ns;        /* cumulative */
    int64_t hits;
};

struct profile {
    const struct trace *trace;
    struct process *const *processes; /* the ones that were analysed */
    size_t process_count;
    struct process_groups groups; /* none if there is one process */
    const char *basis;            /* such as "the median of 3 like processes"; NULL for one */

    int64_t total_ns; /* inside imports, summed over threads and unlike processes */
    int64_t phase_ns[PHASE_COUNT];
    int64_t cpu_us, memory_kb, hits;
    int64_t queued_ns;   /* waits for a core, which every other time leaves out */
    size_t loaded_count; /* modules for which module_is_loaded holds */

    struct module **modules; /* of every state, in order of first appearance */
    size_t module_count;
    struct package **packages;
    size_t package_count;
    struct statement **statements;
    size_t statement_count;

    size_t span_counts[CATEGORY_COUNT];
    uint32_t *statement_numbers;     /* by span: one more than its statement's index, or 0 */
    struct module **modules_by_name; /* by strings_number */
    size_t name_count;
    struct lookup packages_by_name;
    struct lookup statements_by_site; /* only while it is built */
    struct strings package_names;
    struct activity *activity; /* kept by activity_of */
    struct uses *uses;         /* kept by uses_of */
    struct arena arena;
};

/* Covers one process, or all for NULL. The graph fills in `retained` and `dominator`. */
void profile_build(struct profile *profile, const struct trace *trace, const struct process *only);

void profile_free(struct profile *profile);

/* These give NULL if there is none. */
struct module *profile_module(const struct profile *profile, const char *name);
struct module *profile_module_of(const struct profile *profile, const struct span *span);
/* NULL for a span that is neither an import nor a count of repeats. */
struct statement *profile_statement_of(const struct profile *profile, const struct span *import);

/* As profile_module, and quicker, for NULL or a string that the trace holds. */
struct module *profile_module_interned(const struct profile *profile, const char *name);

/* The spans of one category, process by process. The caller frees the array. */
const struct span **profile_spans(const struct profile *profile, enum category category,
                                  size_t *count);

/* The same, of the processes that count. */
const struct span **profile_counted_spans(const struct profile *profile, enum category category,
                                          size_t *count);

/* Whether its times are part of the figures: it is the median of its group. */
bool profile_counts(const struct profile *profile, const struct process *process);

/* It ran, but in no process that counts. */
bool module_is_uncounted(const struct module *module);

/* Whether it is a large enough part of the total to tell anyone about. */
bool time_is_notable(const struct profile *profile, int64_t time_ns);

/* Equal for spans with the same name, `file` and `line`. */
struct lookup_key span_site_key(const struct span *span);

/* False for frozen, generated and compiled code, which has no file to edit. */
bool statement_is_editable(const struct statement *statement);

/* Its code started to run while tracing: it loaded, raised or is unfinished. */
bool module_ran(const struct module *module);

/* It ran and did not raise. */
bool module_is_loaded(const struct module *module);

/* Compiling was over half of its self time. */
bool module_mostly_compiled(const struct module *module);

/* The state that one `module` span reached. */
enum module_state module_state_of(const struct span *span);

/* The part of one `module` span's KEY_CPU_US or KEY_MEMORY_KB that is not in nested modules. */
int64_t module_own_share(const struct span *span, enum key key);

/* What a `module` span adds to the net growth of its process: less than 0 if it freed memory. */
int64_t module_net_memory_kb(const struct span *span);

/* Whether an `import` or `repeat` is only importlib fetching _io to read a file. */
bool import_is_internal(const struct span *span);

/* Whether an extension made it while it loaded, so that it has no line of source. */
bool import_is_native(const struct span *span);

/* Among the modules that ran or were preloaded. */
struct near_names near_modules(const struct profile *profile, const char *wanted);

#endif

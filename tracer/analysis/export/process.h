/* What every format of `export` says of one process. */
#ifndef IMPORTTRACE_ANALYSIS_EXPORT_PROCESS_H
#define IMPORTTRACE_ANALYSIS_EXPORT_PROCESS_H

#include "analysis/evidence/ending.h"
#include "analysis/export/ids.h"
#include "analysis/fleet/roles.h"
#include "analysis/profile.h"

struct label {
    const char *key, *value;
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
    const char *label_text; /* "service=shop,version=7" */
    struct member member;
    bool has_clock;  /* a log has none */
    int64_t unix_ns; /* when it started, to the millisecond */
    struct profile profile;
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
                        void (*take)(void *context, const struct exported_process *exported),
                        void *context);

/* Whether it ran in this process. One that was in mid-import at a fork counts for the parent. */
bool module_is_exported(const struct module *module);
bool span_is_exported(const struct span *span);

/* The value, or NULL. */
const char *exported_label(const struct exported_process *exported, const char *key);

/* A time on the trace's clock, in nanoseconds since 1970. */
int64_t exported_time(const struct exported_process *exported, int64_t time_ns);

#endif

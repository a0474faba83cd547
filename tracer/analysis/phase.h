/* What the import system was doing. Every nanosecond of a span belongs to exactly one phase. */
#ifndef IMPORTTRACE_ANALYSIS_PHASE_H
#define IMPORTTRACE_ANALYSIS_PHASE_H

#include "trace/model.h"

enum phase {
    PHASE_SEARCH,
    PHASE_READ,
    PHASE_UNMARSHAL,
    PHASE_COMPILE, /* with saving the bytecode */
    PHASE_EXTENSION,
    PHASE_BODY,
    PHASE_CACHED,    /* imports that found their module in sys.modules */
    PHASE_MACHINERY, /* importlib between the other steps */
    PHASE_STARTUP,   /* .pth files, less what they import */
    PHASE_GC,
    PHASE_LOCK,
    PHASE_UNSPLIT, /* from an -X importtime log, or at the detail `modules` */
    PHASE_COUNT
};

/* One word each, for JSON. */
extern const char *const phase_names[PHASE_COUNT];

/* For people. */
extern const char *const phase_labels[PHASE_COUNT];

/* Whether finder and loader calls were recorded. */
bool process_has_steps(const struct process *process);

/* The phase of the span's exclusive time. */
enum phase phase_of(const struct span *span);

/* The part of that time which went in compiling, for a `module` with no steps. */
int64_t span_compile_ns(const struct span *span);

/* Collections and lock waits strike whichever module is running, so they are no part of self
 * time. */
bool phase_is_self_time(enum phase phase);

struct phases {
    int64_t ns[PHASE_COUNT];
};

/* Of one `module` span, without the modules nested in it. */
struct phases module_phases(const struct span *module);
int64_t module_self_ns(const struct span *module);

#endif

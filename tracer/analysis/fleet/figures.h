/* What is kept of a folded process's spans. Its twin has all the rest: see trace/read/twins.h. */
#ifndef IMPORTTRACE_ANALYSIS_FLEET_FIGURES_H
#define IMPORTTRACE_ANALYSIS_FLEET_FIGURES_H

#include <stddef.h>
#include <stdint.h>

struct import_totals {
    int64_t total_ns, lock_ns;
    int64_t cpu_us, memory_kb;
    size_t modules; /* that it ran itself */
};

struct load_time {
    int64_t total_ns, self_ns; /* only a `module` span has self time */
};

struct process_figures {
    struct import_totals totals;
    int64_t ready_ns;
    struct load_time loads[]; /* for each span that can load, in order */
};

#endif

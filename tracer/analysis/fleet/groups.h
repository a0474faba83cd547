/* Sorts processes into groups of like ones. The median process of each group stands for it, so a
 * figure is what one process pays, however often the program ran and however many workers it had.
 */
#ifndef IMPORTTRACE_ANALYSIS_FLEET_GROUPS_H
#define IMPORTTRACE_ANALYSIS_FLEET_GROUPS_H

#include "trace/model.h"

struct process_group {
    const struct process **processes; /* in order of starting */
    size_t count;
    const struct process *median;
};

struct process_groups {
    struct process_group **items;
    size_t count;
    struct process_group **of_process; /* by process index */
};

struct process_groups groups_find(struct arena *arena, const struct trace *trace);

#endif

#include "trace/recorder_time.h"

#include <sys/param.h>

static int64_t in_children_us(const struct span *span)
{
    int64_t time_us = 0;
    for (const struct span *child = span->first_child; child; child = child->next_sibling)
        time_us += child->recorder_us;
    return time_us;
}

/* Part of the figure is estimated, and a span that never ended has none. So it is held between the
 * children's sum and what would leave the span no time of its own. */
void recorder_time_find(struct process *process)
{
    for (size_t i = process->span_count; i-- > 0;) {
        struct span *span = process->spans[i];
        int64_t least_us = in_children_us(span), most_us = least_us + span_exclusive(span) / 1000;
        int64_t stated_us = arg_number(span->args, KEY_RECORDER_US);
        span->recorder_us = (uint32_t)MIN(MAX(least_us, MIN(stated_us, most_us)), INT32_MAX);
        if (!span->parent)
            process->recorder_ns += INT64_C(1000) * span->recorder_us;
    }
}

void recorder_time_leave_out(struct trace *trace)
{
    for (size_t i = 0; !trace->is_net && i < trace->process_count; i++) {
        struct process *process = trace->processes[i];
        for (size_t j = 0; j < process->span_count; j++)
            process->spans[j]->is_net = true;
        process->import_ns -= process->recorder_ns;
        trace->import_ns -= process->recorder_ns;
    }
    trace->is_net = true;
}

int64_t span_own_recorder_ns(const struct span *span)
{
    return span->recorder_us ? 1000 * MAX(span->recorder_us - in_children_us(span), 0) : 0;
}

#include "analysis/threads.h"

#include <sys/param.h>

static void add_span(struct import_totals *totals, const struct span *span)
{
    int64_t time_ns = span_exclusive(span) + span_counted_ns(span);
    totals->total_ns += time_ns;
    if (span->category == CATEGORY_LOCK) {
        totals->lock_ns += time_ns;
    } else if (span->category == CATEGORY_MODULE) {
        totals->cpu_us += module_own_share(span, KEY_CPU_US);
        totals->memory_kb += module_net_memory_kb(span);
        totals->modules += !span->inherited && module_state_of(span) >= MODULE_UNFINISHED;
    }
}

struct import_totals totals_of_process(const struct process *process)
{
    if (process->figures)
        return process->figures->totals;
    struct import_totals totals = {0};
    for (size_t i = 0; i < process->span_count; i++)
        add_span(&totals, process->spans[i]);
    totals.memory_kb = MAX(totals.memory_kb, 0);
    return totals;
}

struct thread *threads_find(const struct profile *profile, size_t *count)
{
    struct thread *threads = NULL, *current = NULL;
    struct lookup places = {0}; /* one more than the index, since the array moves */
    *count = 0;
    for (size_t i = 0; i < profile->process_count; i++) {
        for (size_t j = 0; j < profile->processes[i]->span_count; j++) {
            const struct span *span = profile->processes[i]->spans[j];
            if (span->category == CATEGORY_REPEAT)
                continue;
            int64_t interpreter = span_interpreter(span);
            if (!current || current->track != span->track || current->interpreter != interpreter) {
                struct lookup_key key = {(uintptr_t)span->track, (uintptr_t)interpreter, 0};
                uintptr_t place = (uintptr_t)lookup_get(&places, key);
                if (!place) {
                    APPEND(threads, *count, (struct thread){span->track, interpreter, {0}});
                    place = *count;
                    lookup_put(&places, key, (void *)place);
                }
                current = &threads[place - 1];
            }
            add_span(&current->totals, span);
        }
    }
    lookup_free(&places);
    for (size_t i = 0; i < *count; i++)
        threads[i].totals.memory_kb = MAX(threads[i].totals.memory_kb, 0);
    return threads;
}

struct thread_counts threads_count(const struct profile *profile)
{
    struct thread_counts counts = {0};
    struct lookup interpreters = {0};
    for (size_t i = 0; i < profile->process_count; i++) {
        struct process *process = profile->processes[i];
        counts.processes += process_with_spans(process)->span_count > 0;
        for (size_t j = 0; j < process->track_count; j++)
            if (process->tracks[j]->first_span)
                ++*(track_is_greenlet(process->tracks[j]) ? &counts.greenlets : &counts.threads);
        for (size_t j = 0; j < process->span_count; j++) {
            const struct span *span = process->spans[j];
            int64_t interpreter = span->category == CATEGORY_MODULE ? span_interpreter(span) : 0;
            if (interpreter)
                lookup_put(&interpreters, (struct lookup_key){i, (uintptr_t)interpreter, 0},
                           process);
        }
    }
    counts.sub_interpreters = interpreters.count;
    lookup_free(&interpreters);
    return counts;
}

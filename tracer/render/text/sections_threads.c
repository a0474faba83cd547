#include "render/text/sections.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/describe.h"
#include "analysis/threads.h"
#include "base/table.h"

static struct table work_table(const char *owner, const char *noun)
{
    return (struct table){.columns = {{.heading = "importing"},
                                      {.heading = "waiting"},
                                      {.heading = "CPU"},
                                      {.heading = "memory"},
                                      {.heading = "modules"},
                                      {.heading = "pid"},
                                      {.heading = owner},
                                      {noun, true, STYLE_NAME}}};
}

static void add_work(struct arena *arena, struct table *table, struct work work, const char *pid,
                     const char *owner, const char *name)
{
    table_add(table, (struct row){{
                         words_time(arena, work.total_ns),
                         work.lock_ns ? words_time(arena, work.lock_ns) : NULL,
                         work.cpu_us ? words_cpu(arena, work.cpu_us) : NULL,
                         work.memory_kb ? words_memory(arena, work.memory_kb) : NULL,
                         words_count(arena, (int64_t)work.modules, ""),
                         pid,
                         owner,
                         name,
                     }});
}

static const char *number_cell(struct arena *arena, int64_t number)
{
    return arena_printf(arena, "%" PRId64, number);
}

static const char *process_cell(struct arena *arena, const struct process *process)
{
    const char *ending = !process->end_reason                       ? " (no ending)"
                         : strcmp(process->end_reason, "exec") == 0 ? " (until exec)"
                                                                    : "";
    return arena_printf(arena, "%s%s%s", arg_flag(process->header, KEY_FORKED) ? "fork of " : "",
                        words_command_line(arena, process), process_is_log(process) ? "" : ending);
}

static int by_import_time(const void *left, const void *right)
{
    const struct process *a = *(struct process *const *)left, *b = *(struct process *const *)right;
    if (a->import_ns != b->import_ns)
        return a->import_ns > b->import_ns ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

/* Both lists are in order of starting, unless they are cut short and must keep the costliest. */

size_t section_processes(struct output *out, const struct report *report, size_t rows)
{
    const struct profile *profile = &report->analysis->profile;
    struct arena *arena = &out->arena;
    size_t count = profile->process_count, size = count * sizeof *profile->processes;
    const struct process **processes = memcpy(arena_bytes(arena, size), profile->processes, size);
    if (count > rows)
        qsort(processes, count, sizeof *processes, by_import_time);
    struct table table = work_table("parent", "process");
    for (size_t i = 0; i < count && i < rows; i++) {
        const struct process *process = processes[i];
        add_work(arena, &table, work_of_process(process), number_cell(arena, process->pid),
                 process->parent ? number_cell(arena, process->parent->pid) : NULL,
                 process_cell(arena, process));
    }
    table_print(out, &table, count);
    return count;
}

static int by_work(const void *left, const void *right)
{
    const struct thread *a = left, *b = right;
    return (a->work.total_ns < b->work.total_ns) - (a->work.total_ns > b->work.total_ns);
}

size_t section_threads(struct output *out, const struct report *report, size_t rows)
{
    const struct profile *profile = &report->analysis->profile;
    struct arena *arena = &out->arena;
    size_t count;
    struct thread *threads = threads_find(profile, &count);
    if (count > rows)
        qsort(threads, count, sizeof *threads, by_work);
    struct table table = work_table("interpreter", "thread");
    for (size_t i = 0; i < count && i < rows; i++) {
        const struct thread *thread = &threads[i];
        add_work(arena, &table, thread->work,
                 profile->process_count > 1 ? number_cell(arena, thread->track->process->pid)
                                            : NULL,
                 thread->interpreter ? number_cell(arena, thread->interpreter) : NULL,
                 words_track(arena, thread->track));
    }
    table_print(out, &table, count);
    free(threads);
    return count;
}

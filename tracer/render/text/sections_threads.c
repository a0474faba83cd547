#include "render/text/sections.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/describe.h"
#include "base/table.h"

static struct table totals_table(const char *owner, const char *noun)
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

static void add_totals(struct arena *arena, struct table *table, struct import_totals totals,
                       const char *pid, const char *owner, const char *name)
{
    table_add(table, (struct row){{
                         words_time(arena, totals.total_ns),
                         totals.lock_ns ? words_time(arena, totals.lock_ns) : NULL,
                         totals.cpu_us ? words_time(arena, 1000 * totals.cpu_us) : NULL,
                         totals.memory_kb ? words_memory(arena, totals.memory_kb) : NULL,
                         words_count(arena, totals.modules, ""),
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
                        process->name ? process->name : words_command_line(arena, process),
                        process_is_log(process) ? "" : ending);
}

size_t section_processes(struct output *out, const struct report *report, size_t rows)
{
    struct arena *arena = &out->arena;
    size_t count = report->answer->process_count;
    struct table table = totals_table("parent", "process");
    for (size_t i = 0; i < count; i++) {
        const struct process_row *row = &report->answer->processes[i];
        const struct process *process = row->process;
        if (row->rank >= rows)
            continue;
        add_totals(arena, &table, row->totals, number_cell(arena, process->pid),
                   process->parent ? number_cell(arena, process->parent->pid) : NULL,
                   process_cell(arena, process));
    }
    table_print(out, &table, count);
    return count;
}

size_t section_threads(struct output *out, const struct report *report, size_t rows)
{
    const struct profile *profile = &report->answer->overview.analysis->profile;
    struct arena *arena = &out->arena;
    size_t count = report->answer->thread_count;
    struct table table = totals_table("interpreter", "thread");
    for (size_t i = 0; i < count; i++) {
        const struct thread *thread = &report->answer->threads[i].thread;
        if (report->answer->threads[i].rank >= rows)
            continue;
        add_totals(arena, &table, thread->totals,
                   profile->process_count > 1 ? number_cell(arena, thread->track->process->pid)
                                              : NULL,
                   thread->interpreter ? number_cell(arena, thread->interpreter) : NULL,
                   words_track(arena, thread->track));
    }
    table_print(out, &table, count);
    return count;
}

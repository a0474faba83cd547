#include "cli/input.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/describe.h"
#include "analysis/fleet/folded.h"
#include "base/near_names.h"
#include "cli/command.h"
#include "cli/entry_point.h"
#include "cli/file_system.h"
#include "trace/read/reader.h"

struct run_total {
    const char *path;
    int64_t total_ns;
    size_t index;
};

/* Unfolds what the analysis needs. A file that has grown since can move a median, hence the loop.
 */
static bool unfold_needed(struct trace *trace, struct read_error *error)
{
    bool read = true;
    for (size_t count = 1; read && count;) {
        const struct process **needed = processes_to_unfold(trace, &count);
        for (size_t i = 0; read && i < count; i++)
            read = trace_unfold(trace, needed[i], error);
        free(needed);
    }
    return read;
}

static struct trace *read_or_fail(const char *path)
{
    struct read_error error;
    struct trace *trace = trace_read_folded(path, figures_of, &error);
    if (trace && unfold_needed(trace, &error))
        return trace;
    fail("%s", error.message);
    trace_free(trace);
    return NULL;
}

/* Gives the process whole, with its ancestors, or NULL after an error. */
static const struct process *unfolded(struct trace *trace, const struct process *process)
{
    struct read_error error;
    size_t index = process->index;
    for (const struct process *next = process; next; next = next->parent) {
        if (next->twin && !trace_unfold(trace, next, &error)) {
            fail("%s", error.message);
            return NULL;
        }
    }
    return trace->processes[index];
}

static int by_total(const void *left, const void *right)
{
    const struct run_total *a = left, *b = right;
    return (a->total_ns > b->total_ns) - (a->total_ns < b->total_ns);
}

/* Holds one run in memory at a time. */
static bool sort_runs(const struct runs *runs, struct run_total *totals,
                      struct run_figures *figures, struct alerts *alerts)
{
    for (size_t i = 0; i < runs->count; i++) {
        totals[i].path = runs->paths[i];
        if (runs->count == 1)
            return true;
        struct trace *trace = read_or_fail(runs->paths[i]);
        if (!trace)
            return false;
        totals[i].index = i;
        figures[i] = run_figures_of(command_arena, trace);
        totals[i].total_ns = figures[i].total_ns;
        alerts_find(alerts, endings_find(&trace->arena, trace), trace->process_count);
        trace_free(trace);
    }
    qsort(totals, runs->count, sizeof *totals, by_total);
    figures[totals[(runs->count - 1) / 2].index].typical = true;
    return true;
}

/* After an exec, two processes have the pid. The later is the one that did the work. */
static const struct process *find_process(const struct input *input, const char *pid)
{
    char *end;
    long long number = strtoll(pid, &end, 10);
    for (size_t i = input->trace->process_count; i-- > 0 && end != pid && !*end;)
        if (input->trace->processes[i]->pid == number)
            return unfolded(input->trace, input->trace->processes[i]);
    fail("%s: there is no process '%s'; 'importtrace report --show processes' lists them",
         input->path, pid);
    return NULL;
}

bool input_open(struct input *input, const char *path, const char *pid)
{
    *input = (struct input){.path = path};
    struct runs runs = runs_list(path);
    struct run_total *totals = arena_array(command_arena, runs.count, sizeof *totals);
    const struct run_total *median = &totals[(runs.count - 1) / 2];
    struct alerts alerts = {0};
    struct run_figures *figures = arena_array(command_arena, runs.count, sizeof *figures);
    if (sort_runs(&runs, totals, figures, &alerts))
        input->trace = read_or_fail(median->path);
    const struct process *only = input->trace && pid ? find_process(input, pid) : NULL;
    if (input->trace && (only || !pid))
        input->analysis = analysis_build(input->trace, only);
    if (input->analysis) {
        entry_point_adopt(&input->analysis->profile);
        analysis_split_bodies(input->analysis, source_text_read);
    }
    if (input->analysis && runs.count > 1)
        notes_add(&input->analysis->notes, "This is %s, the median of %zu runs of %.1f to %.1f ms.",
                  median->path, runs.count, (double)totals[0].total_ns / 1e6,
                  (double)totals[runs.count - 1].total_ns / 1e6);
    if (input->analysis && runs.count > 1 && !only) {
        evidence_stand_for(&input->analysis->evidence, &alerts, runs.count);
        input->analysis->runs = figures;
        input->analysis->run_count = runs.count;
    }
    alerts_free(&alerts);
    runs_free(&runs);
    if (!input->analysis)
        input_close(input);
    return input->analysis != NULL;
}

static const char *hint_for(const struct profile *profile, const char *name)
{
    size_t count;
    const struct span **declarations = profile_spans(profile, CATEGORY_LAZY, &count);
    const char *site = NULL;
    for (size_t i = 0; i < count && !site; i++)
        if (strcmp(declarations[i]->name, name) == 0)
            site = words_site(command_arena, declarations[i]);
    free(declarations);
    if (site)
        return arena_printf(command_arena, "; %s declares it lazy, and it was never used", site);
    struct near_names near = near_modules(profile, name);
    return near.count ? arena_printf(command_arena, "; did you mean %s?",
                                     words_list(command_arena, near.names, near.count, "or"))
                      : "";
}

const struct module *input_module(const struct input *input, const char *name)
{
    const struct profile *profile = &input->analysis->profile;
    const struct module *module = profile_module(profile, name);
    if (!module)
        fail("%s: nothing imported '%s'%s", input->path, name, hint_for(profile, name));
    else if (module_is_uncounted(module))
        notes_add(&input->analysis->notes,
                  "The median process did not load %s. For its cost, add --process %lld.", name,
                  (long long)module->span->track->process->pid);
    return module;
}

void input_close(struct input *input)
{
    analysis_free(input->analysis);
    trace_free(input->trace);
    *input = (struct input){0};
}

static bool feed(struct run_set *run_set, const char *path,
                 void (*take)(struct run_set *run_set, struct trace *trace))
{
    struct trace *trace = read_or_fail(path);
    if (trace)
        take(run_set, trace);
    return trace != NULL;
}

bool run_set_open(struct run_set *run_set, const char *path)
{
    struct runs runs = runs_list(path);
    run_set_start(run_set, path, runs.count);
    run_set->read_source = source_text_read;
    bool read = true;
    for (size_t i = 0; read && i < runs.count; i++)
        read = feed(run_set, runs.paths[i], run_set_add);
    if (read && !run_set->typical)
        read = feed(run_set, runs.paths[run_set->typical_run], run_set_restore_typical);
    runs_free(&runs);
    return read;
}

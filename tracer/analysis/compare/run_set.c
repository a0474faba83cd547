#include "analysis/compare/run_set.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void sample_start(struct sample *sample, const char *path, size_t run_count)
{
    *sample = (struct sample){.path = path, .run_count = run_count};
    sample->runs = arena_array(&sample->arena, run_count, sizeof *sample->runs);
}

const struct sampled *sample_find(const struct sample *sample, const struct sampled_set *set,
                                  const char *name)
{
    name = strings_find(&sample->strings, name, strlen(name));
    return lookup_get(&set->by_name, (struct lookup_key){.first = (uintptr_t)name});
}

bool sampled_is_present(const struct sampled *module)
{
    return module && (module->loaded_runs || module->preloaded);
}

static struct sampled *measure(struct sample *sample, struct sampled_set *set, const char *name,
                               struct cost self)
{
    name = strings_intern(&sample->strings, name, strlen(name));
    struct lookup_key key = {.first = (uintptr_t)name};
    struct sampled *item = lookup_get(&set->by_name, key);
    if (!item) {
        item = arena_array(&sample->arena, 1, sizeof *item);
        item->name = name;
        item->times_ns = arena_array(&sample->arena, sample->run_count, sizeof *item->times_ns);
        lookup_put(&set->by_name, key, item);
        APPEND(set->items, set->count, item);
    }
    item->times_ns[sample->added] = self.time_ns;
    item->loaded_runs += self.modules > 0;
    return item;
}

/* Returns whether the sample now points into the profile's trace. */
static bool add_modules(struct sample *sample, const struct profile *profile)
{
    bool needed = false;
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        struct cost self = {.time_ns = module->self_ns, .modules = module_is_loaded(module)};
        struct sampled *item = measure(sample, &sample->modules, module->name, self);
        item->preloaded |= module->state == MODULE_PRELOADED;
        if (module->state > item->state) {
            item->state = module->state;
            item->span = module->span;
            needed = true;
        }
    }
    return needed;
}

static void add_notes(struct sample *sample, const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->note_count; i++) {
        size_t before = sample->strings.count;
        const char *note = analysis->notes[i];
        note = strings_intern(&sample->strings, note, strlen(note));
        if (sample->strings.count > before)
            APPEND(sample->notes, sample->note_count, note);
    }
}

/* Workers are often killed, and their errors are their parent's business. */
static const char *gap_in(struct arena *arena, const struct process *process)
{
    if (process->end_reason && strcmp(process->end_reason, "size-limit") == 0)
        return "recording stopped at the size limit";
    for (size_t i = 0; i < process->note_count; i++)
        if (arg_is(process->notes[i].args, KEY_KIND, "lost-events"))
            return "part of the recording was lost";
    if (process->parent)
        return NULL;
    const char *error = arg_text(process->uncaught, KEY_ERROR);
    if (error && strcmp(error, "KeyboardInterrupt") != 0)
        return arena_printf(arena, "the program died of %s", error);
    for (size_t i = 0; !process->end_reason && i < process->span_count; i++)
        if (process->spans[i]->unfinished && process->spans[i]->category == CATEGORY_MODULE)
            return arena_printf(arena, "the trace ends while importing %s",
                                process->spans[i]->name);
    return NULL;
}

static void take_medians(struct sample *sample)
{
    size_t count = sample->run_count;
    struct sampled_set *sets[] = {&sample->modules, &sample->packages};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        for (size_t j = 0; j < sets[i]->count; j++)
            sets[i]->items[j]->self = spread_of(sets[i]->items[j]->times_ns, count);

    int64_t *values = memory_array(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (int64_t)sample->runs[i].loaded_count;
    sample->loaded_count = (size_t)spread_of(values, count).median_ns;
    for (size_t i = 0; i < count; i++)
        values[i] = sample->runs[i].total_ns;
    sample->total = spread_of(values, count);
    while (sample->runs[sample->typical_run].total_ns != values[(count - 1) / 2])
        sample->typical_run++;
    sample->typical = sample->runs[sample->typical_run].analysis;
    free(values);
}

static void let_go(struct run *run)
{
    analysis_free(run->analysis);
    trace_free(run->trace);
    run->analysis = NULL;
    run->trace = NULL;
}

void sample_add(struct sample *sample, struct trace *trace)
{
    struct analysis *analysis = analysis_build(trace, NULL);
    const struct profile *profile = &analysis->profile;
    struct run *run = &sample->runs[sample->added];
    *run = (struct run){profile->total_ns, profile->loaded_count, trace, analysis};
    add_notes(sample, analysis);
    for (size_t i = 0; !sample->gap && i < trace->process_count; i++)
        sample->gap = gap_in(&sample->arena, trace->processes[i]);
    for (size_t i = 0; i < profile->package_count; i++)
        measure(sample, &sample->packages, profile->packages[i]->name, profile->packages[i]->self);
    if (!add_modules(sample, profile) && sample->added)
        let_go(run);
    if (++sample->added == sample->run_count)
        take_medians(sample);
}

void sample_restore_typical(struct sample *sample, struct trace *trace)
{
    struct run *run = &sample->runs[sample->typical_run];
    run->trace = trace;
    sample->typical = run->analysis = analysis_build(trace, NULL);
}

const char *sample_python(struct arena *arena, const struct sample *sample)
{
    const struct args *header = sample->typical->profile.processes[0]->header;
    const char *version = arg_text_or(header, KEY_PYTHON, "");
    int length = 0;
    sscanf(version, "%*2[0-9].%*3[0-9]%n", &length);
    return length ? arena_printf(arena, "%.*s%s", length, version,
                                 arg_flag(header, KEY_FREE_THREADED) ? "t" : "")
                  : NULL;
}

void sample_free(struct sample *sample)
{
    for (size_t i = 0; i < sample->added; i++)
        let_go(&sample->runs[i]);
    free(sample->modules.items);
    free(sample->packages.items);
    lookup_free(&sample->modules.by_name);
    lookup_free(&sample->packages.by_name);
    free(sample->notes);
    strings_free(&sample->strings);
    arena_free(&sample->arena);
}

#include <stdlib.h>

#include "analysis/activity.h"
#include "analysis/graph/why.h"
#include "analysis/ranking.h"
#include "analysis/uses/uses.h"
#include "render/page/parts.h"

void page_phases(struct page *page, const int64_t *phase_ns)
{
    struct json *json = &page->json;
    json_array(json, "phases");
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        json_integer(json, NULL, phase_ns[phase]);
    json_end(json);
}

static void write_total(struct page *page)
{
    struct json *json = &page->json;
    const struct analysis *analysis = page->analysis;
    const struct profile *profile = &analysis->profile;
    json_strings(json, "phaseNames", phase_names, PHASE_COUNT);
    json_strings(json, "phaseLabels", phase_labels, PHASE_COUNT);
    json_boolean(json, "isLog", analysis_is_log(analysis));
    json_object(json, "total");
    json_integer(json, "time", profile->total_ns);
    json_integer(json, "modules", profile->loaded_count);
    json_integer(json, "cpu", profile->cpu_us);
    json_integer(json, "memory", profile->memory_kb);
    json_integer(json, "hits", profile->hits);
    json_integer(json, "threads", (int64_t)activity_of(&analysis->profile)->threads.threads);
    page_phases(page, profile->phase_ns);
    json_end(json);
}

static void write_row(struct json *json, const char *name, enum owner owner,
                      struct measures measures)
{
    json_string(json, "name", name);
    json_string(json, "owner", owner_names[owner]);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        json_integer(json, measure_names[measure], measures.of[measure]);
}

static void write_packages(struct page *page)
{
    struct json *json = &page->json;
    size_t count;
    const struct package **packages =
        rank_packages(&page->arena, &page->analysis->profile, MEASURE_TOTAL, &count);
    json_array(json, "packages");
    for (size_t i = 0; i < count; i++) {
        const struct package *package = packages[i];
        json_object(json, NULL);
        write_row(json, package->name, package->owner, package_measures(package));
        json_string(json, "paint", colour_of_package(&page->colours, package));
        json_integer(json, "modules", package->self.modules);
        json_integer(json, "retainedModules", package->retained.modules);
        json_integer(json, "retainedMemory", package->retained.memory_kb);
        json_end(json);
    }
    json_end(json);
}

static void write_importers(struct page *page, const struct module *module)
{
    struct json *json = &page->json;
    size_t count;
    const struct edge **edges = why_importers(&page->analysis->graph, module, &count);
    json_array(json, "importers");
    for (size_t i = 0; i < count; i++) {
        const struct edge *edge = edges[i];
        bool own = edge->statement && edge->statement->owner == OWNER_USER;
        json_array(json, NULL);
        page_span(page, NULL, edge->span);
        json_string(json, NULL, edge_kind_names[edge->kind]);
        json_string(json, NULL, why_is_inside(edge) ? "inside" : own ? "own" : "");
        json_end(json);
    }
    json_end(json);
    free(edges);
}

static void write_modules(struct page *page)
{
    const struct profile *profile = &page->analysis->profile;
    struct json *json = &page->json;
    json_array(json, "modules");
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        json_object(json, NULL);
        write_row(json, module->name, module->owner, module_measures(module));
        json_string(json, "paint", colour_of_package(&page->colours, module->package));
        json_integer(json, "modules", module->retained.modules);
        json_integer(json, "retainedMemory", module->retained.memory_kb);
        json_string(json, "retainer", module->dominator ? module->dominator->name : NULL);
        json_string(json, "state", module_state_names[module->state]);
        json_boolean(json, "ran", module_ran(module));
        json_boolean(json, "neverUsed", uses_never_used(page->analysis)->has_module[i]);
        json_integer(json, "runs", module->runs);
        page_span(page, "span", module->span);
        page_phases(page, module->phase_ns);
        write_importers(page, module);
        json_end(json);
    }
    json_end(json);
}

void page_flame(struct page *page, const char *key, struct flame flame)
{
    struct json *json = &page->json;
    json_array(json, key);
    for (const struct frame *frame = flame.frames[0]; frame; frame = frame_next(frame)) {
        json_array(json, NULL);
        json_string(json, NULL, frame->name);
        json_integer(json, NULL, frame->depth);
        json_integer(json, NULL, frame->time_ns);
        json_integer(json, NULL, frame->self_ns);
        json_integer(json, NULL, frame->memory_kb);
        json_string(json, NULL, colour_of_frame(&page->colours, frame));
        json_string(json, NULL, frame->module ? module_state_names[frame->state] : NULL);
        json_end(json);
    }
    json_end(json);
    flame_free(&flame);
}

static void write_activity(struct page *page, const struct activity *activity)
{
    struct json *json = &page->json;
    json_array(json, "lazy");
    for (size_t i = 0; i < activity->lazy_count; i++) {
        json_object(json, NULL);
        page_span(page, "declaration", activity->lazy[i].declaration);
        page_span(page, "reification", activity->lazy[i].reification);
        json_end(json);
    }
    json_end(json);
    json_array(json, "inProgress");
    for (size_t i = 0; i < activity->in_progress_count; i++)
        page_span(page, NULL, activity->in_progress[i]);
    json_end(json);
}

void page_costs(struct page *page)
{
    write_total(page);
    write_packages(page);
    write_modules(page);
    json_object(&page->json, "flames");
    page_flame(page, "first", flame_of_nesting(page->analysis));
    page_flame(page, "retained", flame_of_retention(page->analysis));
    json_end(&page->json);
    write_activity(page, activity_of(&page->analysis->profile));
}

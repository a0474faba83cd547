#include <stdlib.h>

#include "analysis/describe.h"
#include "render/json/evidence.h"
#include "render/page/parts.h"

static void write_side(struct page *page, const char *key, const struct run_set *run_set)
{
    struct json *json = &page->json;
    json_object(json, key);
    json_string(json, "path", run_set->path);
    json_integer(json, "runs", run_set->run_count);
    json_array(json, "times");
    for (size_t i = 0; i < run_set->run_count; i++)
        json_integer(json, NULL, run_set->runs[i].total_ns);
    json_end(json);
    json_alerts(json, "alerts", &run_set->alerts);
    json_integer(json, "time", run_set->total.median_ns);
    json_integer(json, "least", run_set->total.least_ns);
    json_integer(json, "most", run_set->total.most_ns);
    json_integer(json, "modules", run_set->loaded_count);
    json_end(json);
}

/* The old trace's spans are not in the page, so a chain is written out. */
static void write_chain(struct page *page, const struct span *span)
{
    size_t count;
    struct link *links = chain_to(span, &count);
    json_array(&page->json, "chain");
    for (size_t i = 0; i < count; i++) {
        const char *words[] = {place_of_link(&page->arena, &links[i]),
                               words_link(&page->arena, &links[i])};
        json_strings(&page->json, NULL, words, COUNT_OF(words));
    }
    json_end(&page->json);
    free(links);
}

static void write_causes(struct page *page, enum trend trend, const struct causes *causes)
{
    struct json *json = &page->json;
    for (size_t index = 0; index < causes->count; index++) {
        const struct cause *cause = &causes->items[index];
        json_object(json, NULL);
        json_string(json, "trend", trend_names[trend]);
        json_integer(json, "time", cause->self_ns);
        write_chain(page, cause->modules[0]->span);
        json_array(json, "modules");
        for (size_t i = 0; i < cause->count; i++)
            json_string(json, NULL, cause->modules[i]->name);
        json_end(json);
        json_end(json);
    }
}

static void write_change(struct json *json, const struct change *change)
{
    json_string(json, "name", change->name);
    json_integer(json, "before", change->old.median_ns);
    json_integer(json, "after", change->new.median_ns);
    json_integer(json, "change", change->change_ns);
    json_string(json, "verdict", shift_names[change->verdict]);
    json_string(json, "trend", trend_names[change->trend]);
}

static void write_changes(struct json *json, const struct change *changes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        json_object(json, NULL);
        write_change(json, &changes[i]);
        json_end(json);
    }
}

static void write_roles(struct json *json, const struct diff *diff)
{
    json_array(json, "roles");
    for (size_t i = 0; diff->many_processes && i < diff->role_count; i++) {
        const struct role_change *role = &diff->roles[i];
        json_object(json, NULL);
        json_integer(json, "countBefore", (int64_t)role->old.count);
        json_integer(json, "countAfter", (int64_t)role->new.count);
        write_change(json, &role->total);
        json_end(json);
    }
    json_end(json);
}

static void write_bodies(struct json *json, const struct diff *diff)
{
    json_array(json, "lines");
    for (size_t i = 0; i < diff->line_count; i++) {
        const struct line_change *line = &diff->lines[i];
        if (!change_is_notable(diff, &line->change))
            continue;
        json_object(json, NULL);
        write_change(json, &line->change);
        json_string(json, "module", line->body->module);
        json_string(json, "source", line->source);
        json_end(json);
    }
    json_end(json);
    json_array(json, "callees");
    for (size_t i = 0; i < diff->callees.count; i++)
        if (change_is_notable(diff, &diff->callees.items[i]))
            write_changes(json, &diff->callees.items[i], 1);
    json_end(json);
}

void page_diff(struct page *page, const struct diff *diff)
{
    struct json *json = &page->json;
    json_object(json, "diff");
    json_boolean(json, "comparable", diff->comparable);
    json_alerts(json, "alerts", &diff->alerts);
    json_boolean(json, "alike", diff->alike);
    write_roles(json, diff);
    write_bodies(json, diff);
    write_side(page, "before", diff->old);
    write_side(page, "after", diff->new);
    json_integer(json, "change", diff->total.change_ns);
    json_string(json, "verdict", shift_names[diff->total.verdict]);
    json_integer(json, "leastRuns", LEAST_RUNS_FOR_NOISE);
    json_integer(json, "added", diff->added.count);
    json_integer(json, "removed", diff->removed.count);
    json_strings(json, "notes", diff->notes.items, diff->notes.count);
    json_array(json, "causes");
    write_causes(page, TREND_ADDED, &diff->added.causes);
    write_causes(page, TREND_REMOVED, &diff->removed.causes);
    json_end(json);
    json_array(json, "modules");
    write_changes(json, diff->added.changes, diff->added.count);
    write_changes(json, diff->removed.changes, diff->removed.count);
    write_changes(json, diff->modules.items, diff->modules.count);
    json_end(json);
    json_array(json, "packages");
    write_changes(json, diff->packages.items, diff->packages.count);
    json_end(json);
    page_flame(page, "flameBefore", flame_of_nesting(diff->old->typical));
    json_end(json);
}

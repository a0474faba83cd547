/* Where the items of the commands' JSON are in the timeline. Each list here is in the order of the
 * list of the same name there, and holds the ids of spans. */
#include "render/page/parts.h"

static const char *const place_names[IMPORTER_PLACE_COUNT] = {
    [IMPORTER_OTHER] = "", [IMPORTER_OWN] = "own", [IMPORTER_INSIDE] = "inside"};

static void link_to(struct page *page, const struct span *span)
{
    page_want(page, span);
    if (span)
        json_integer(&page->json, NULL, span->index);
    else
        json_null(&page->json, NULL);
}

static void link_statements(struct page *page, const char *key, const struct saving *saving)
{
    json_array(&page->json, key);
    for (size_t i = 0; i < saving->statement_count; i++)
        link_to(page, saving->statements[i]->span);
    json_end(&page->json);
}

static void link_savings(struct page *page, const char *key, const struct savings *savings)
{
    json_array(&page->json, key);
    for (size_t i = 0; i < savings->count; i++)
        link_statements(page, NULL, &savings->items[i]);
    json_end(&page->json);
}

static void link_advice(struct page *page)
{
    struct json *json = &page->json;
    const struct plan *plan = &page->answer->savings.plan;
    const struct doctor_answer *doctor = &page->answer->doctor;
    link_savings(page, "suggestions", &page->answer->report.suggestions);
    link_savings(page, "savings", &page->answer->savings.ranking);
    link_statements(page, "plan", &plan->whole);
    json_array(json, "steps");
    for (size_t i = 0; i < plan->step_count; i++)
        link_statements(page, NULL, &plan->steps[i].saving);
    json_end(json);
    json_array(json, "findings");
    for (size_t i = 0; i < doctor->count; i++)
        link_to(page, doctor->findings->items[i]->span);
    json_end(json);
}

static void link_modules(struct page *page)
{
    struct json *json = &page->json;
    const struct report_answer *report = &page->answer->report;
    size_t count = report->module_count + report->other_module_count;
    json_array(json, "modules");
    for (size_t i = 0; i < count; i++)
        link_to(page, report->modules[i].module->span);
    json_end(json);
    json_array(json, "importers");
    for (size_t i = 0; i < count; i++) {
        struct importers importers = page->answer->importers[report->modules[i].module->index];
        json_array(json, NULL);
        for (size_t j = 0; j < importers.count; j++) {
            link_to(page, importers.rows[j].edge.span);
            json_integer(json, NULL, importers.rows[j].edge.kind);
            json_integer(json, NULL, importers.rows[j].place);
        }
        json_end(json);
    }
    json_end(json);
}

static void link_activity(struct page *page)
{
    struct json *json = &page->json;
    const struct fleet *fleet = &page->analysis->fleet;
    const struct activity *activity = page->answer->report.activity;
    json_array(json, "late");
    for (size_t i = 0; i < fleet->late_count; i++)
        link_to(page, fleet->late[i]->span);
    json_end(json);
    json_array(json, "in_progress");
    for (size_t i = 0; i < activity->in_progress_count; i++)
        link_to(page, activity->in_progress[i]);
    json_end(json);
    json_array(json, "lazy");
    for (size_t i = 0; i < activity->lazy_count; i++) {
        json_array(json, NULL);
        link_to(page, activity->lazy[i].declaration);
        link_to(page, activity->lazy[i].reification);
        json_end(json);
    }
    json_end(json);
}

void page_links(struct page *page)
{
    json_strings(&page->json, "edgeKinds", edge_kind_names, EDGE_PRESENT + 1);
    json_strings(&page->json, "edgePlaces", place_names, IMPORTER_PLACE_COUNT);
    json_object(&page->json, "links");
    link_modules(page);
    link_activity(page);
    link_advice(page);
    json_end(&page->json);
}

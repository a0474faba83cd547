#include "analysis/threads.h"
#include "render/page/parts.h"

static void write_figures(struct json *json, const char *key, struct per_process figures)
{
    json_object(json, key);
    json_integer(json, "count", (int64_t)figures.count);
    json_integer(json, "p50", figures.p50_ns);
    json_integer(json, "p95", figures.p95_ns);
    json_end(json);
}

static void write_late(struct page *page, const struct fleet *fleet)
{
    struct json *json = &page->json;
    json_array(json, "late");
    for (size_t i = 0; i < fleet->late_count; i++) {
        json_object(json, NULL);
        page_span(page, "span", fleet->late[i]->span);
        json_integer(json, "time", fleet->late[i]->total_ns);
        json_integer(json, "modules", (int64_t)fleet->late[i]->most_modules);
        write_figures(json, "perProcess", fleet->late[i]->per_process);
        json_end(json);
    }
    json_end(json);
}

static void write_roles(struct json *json, const struct fleet *fleet)
{
    json_array(json, "roles");
    for (const struct role *role = fleet->roles; role < fleet->roles + PROCESS_ROLE_COUNT; role++) {
        if (!role->totals.count)
            continue;
        json_object(json, NULL);
        json_string(json, "name", role->name);
        write_figures(json, "time", per_process_of(role->totals));
        write_figures(json, "late", per_process_of(role->late));
        json_end(json);
    }
    json_end(json);
}

/* In the order of `processes`. Spans are late from `lateAfter` into the process, if it is there. */
static void write_members(struct json *json, const struct analysis *analysis)
{
    json_array(json, "members");
    for (size_t i = 0; i < analysis->profile.process_count; i++) {
        const struct process *process = analysis->profile.processes[i];
        int64_t from_ns = analysis->fleet.members[process->index].late_from_ns;
        json_object(json, NULL);
        struct import_totals totals = totals_of_process(process);
        json_integer(json, "start", process->start_ns - analysis->profile.processes[0]->start_ns);
        json_integer(json, "time", totals.total_ns);
        json_integer(json, "queued", process->queued_ns);
        json_integer(json, "modules", (int64_t)totals.modules);
        json_integer(json, "memory", totals.memory_kb);
        json_string(json, "role", fleet_role_of(&analysis->fleet, process));
        if (from_ns != NEVER_LATE)
            json_integer(json, "lateAfter",
                         from_ns > process->start_ns ? from_ns - process->start_ns : 0);
        json_end(json);
    }
    json_end(json);
}

static void write_runs(struct json *json, const struct run_figures *runs, size_t count)
{
    json_array(json, "runs");
    for (size_t i = 0; i < count; i++) {
        json_object(json, NULL);
        json_string(json, "name", runs[i].name);
        json_integer(json, "time", runs[i].total_ns);
        json_integer(json, "modules", (int64_t)runs[i].modules);
        json_integer(json, "processes", (int64_t)runs[i].processes);
        json_string(json, "gap", runs[i].gap);
        json_boolean(json, "typical", runs[i].typical);
        json_end(json);
    }
    json_end(json);
}

void page_fleet(struct page *page)
{
    const struct analysis *analysis = page->analysis;
    const struct profile *profile = &analysis->profile;
    struct json *json = &page->json;
    json_object(json, "fleet");
    write_late(page, &analysis->fleet);
    write_roles(json, &analysis->fleet);
    write_members(json, analysis);
    write_runs(json, analysis->runs, analysis->run_count);

    size_t count;
    const struct span **marks = profile_spans(profile, CATEGORY_MARK, &count);
    json_array(json, "marks");
    for (size_t i = 0; i < count; i++)
        page_span(page, NULL, marks[i]);
    json_end(json);
    free(marks);

    /* In the order of `modules`. With one process it would only repeat their self times. */
    json_array(json, "modules");
    for (size_t i = 0; profile->process_count > 1 && i < profile->module_count; i++)
        write_figures(json, NULL, fleet_module(&analysis->fleet, profile->modules[i]));
    json_end(json);
    json_end(json);
}

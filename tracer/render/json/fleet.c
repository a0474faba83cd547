#include "render/json/fleet.h"

#include <string.h>

#include "analysis/describe.h"
#include "render/json/parts.h"

void json_per_process(struct json *json, const char *key, struct per_process figures)
{
    json_object(json, key);
    json_integer(json, "count", (int64_t)figures.count);
    json_microseconds(json, "p50_us", figures.p50_ns);
    json_microseconds(json, "p95_us", figures.p95_ns);
    json_end(json);
}

void json_labels(struct json *json, const struct process *process)
{
    struct arena arena = {0};
    const struct string_list *labels = arg_list(process->header, KEY_LABELS);
    json_object(json, "labels");
    for (size_t i = 0; i < labels->count; i++) {
        const char *label = labels->items[i], *equals = strchr(label, '=');
        if (equals)
            json_string(json, arena_printf(&arena, "%.*s", (int)(equals - label), label),
                        equals + 1);
    }
    json_end(json);
    arena_free(&arena);
}

void json_late(struct json *json, const char *key, struct late_import *const *late, size_t count)
{
    struct arena arena = {0};
    json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        const struct span *span = late[i]->span;
        json_object(json, NULL);
        json_string(json, "module", span->name);
        json_site(json, span);
        json_arg(json, span->args, KEY_FUNCTION);
        json_string(json, "source",
                    span->category == CATEGORY_IMPORT ? words_import(&arena, span) : NULL);
        json_integer(json, "processes", (int64_t)late[i]->per_process.count);
        json_string(json, "paid_by", late[i]->paid_by);
        json_boolean(json, "before_ready", late[i]->before_ready);
        json_integer(json, "module_count", (int64_t)late[i]->most_modules);
        json_microseconds(json, "total_us", late[i]->total_ns);
        json_per_process(json, "per_process", late[i]->per_process);
        json_end(json);
    }
    json_end(json);
    arena_free(&arena);
}

static void write_roles(struct json *json, const struct report_answer *answer)
{
    json_array(json, "roles");
    for (size_t i = 0; i < answer->role_count; i++) {
        const struct role_row *role = &answer->roles[i];
        json_object(json, NULL);
        json_string(json, "role", role->name);
        json_per_process(json, "per_process", role->total);
        json_per_process(json, "late", role->late);
        json_end(json);
    }
    json_end(json);
}

static void write_marks(struct json *json, const struct span *const *marks, size_t count)
{
    json_array(json, "marks");
    for (size_t i = 0; i < count; i++) {
        json_object(json, NULL);
        json_string(json, "name", marks[i]->name);
        json_integer(json, "pid", marks[i]->track->process->pid);
        json_microseconds(json, "at_us", marks[i]->start_ns - marks[i]->track->process->start_ns);
        json_end(json);
    }
    json_end(json);
}

static void write_runs(struct json *json, const struct analysis *analysis)
{
    json_array(json, "runs");
    for (size_t i = 0; i < analysis->run_count; i++) {
        const struct run_figures *run = &analysis->runs[i];
        json_object(json, NULL);
        json_string(json, "name", run->name);
        json_microseconds(json, "total_us", run->total_ns);
        json_integer(json, "module_count", (int64_t)run->modules);
        json_integer(json, "processes", (int64_t)run->processes);
        json_string(json, "gap", run->gap);
        json_boolean(json, "median", run->typical);
        json_end(json);
    }
    json_end(json);
}

void json_fleet(struct json *json, const struct report_answer *answer)
{
    const struct analysis *analysis = answer->overview.analysis;
    const struct fleet *fleet = &analysis->fleet;
    json_late(json, "late", fleet->late, fleet->late_count);
    json_microseconds(json, "late_us", fleet->late_ns);
    write_roles(json, answer);
    json_integer(json, "untraced_forks", (int64_t)fleet->untraced_forks);
    write_marks(json, answer->marks, answer->mark_count);
    write_runs(json, analysis);
}

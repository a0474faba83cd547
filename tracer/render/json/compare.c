#include "render/json/commands.h"

#include "render/json/fleet.h"

static void json_run_set(struct json *json, const char *key, const struct run_set *run_set)
{
    json_object(json, key);
    json_string(json, "path", run_set->path);
    json_boolean(json, "complete", !run_set->gap);
    json_integer(json, "runs", run_set->run_count);
    json_integer(json, "modules", run_set->loaded_count);
    json_microseconds(json, "total_us", run_set->total.median_ns);
    json_microseconds(json, "least_us", run_set->total.least_ns);
    json_microseconds(json, "most_us", run_set->total.most_ns);
    if (run_set->total.noise_known)
        json_microseconds(json, "noise_us", run_set->total.noise_ns);
    else
        json_null(json, "noise_us");
    json_array(json, "times_us");
    for (size_t i = 0; i < run_set->run_count; i++)
        json_microseconds(json, NULL, run_set->runs[i].total_ns);
    json_end(json);
    json_alerts(json, "alerts", &run_set->alerts);
    json_end(json);
}

static void json_measured_module(struct json *json, const struct measured *module)
{
    json_string(json, "name", module->name);
    json_microseconds(json, "self_us", module->self.median_ns);
    json_integer(json, "runs", module->loaded_runs);
}

static void json_measured(struct json *json, const char *key, const struct measured *const *modules,
                          size_t count)
{
    json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_object(json, NULL);
        json_measured_module(json, modules[i]);
        json_end(json);
    }
    json_end(json);
}

static void json_causes(struct json *json, const char *key, const struct causes *causes)
{
    json_array(json, key);
    for (size_t i = 0; i < causes->count; i++) {
        const struct cause *cause = &causes->items[i];
        json_object(json, NULL);
        json_microseconds(json, "self_us", cause->self_ns);
        json_array(json, "modules");
        for (size_t j = 0; j < cause->count; j++)
            json_string(json, NULL, cause->modules[j]->name);
        json_end(json);
        json_chain(json, "chain", cause->modules[0]->span);
        json_end(json);
    }
    json_end(json);
}

static void json_change(struct json *json, const struct change *change)
{
    json_microseconds(json, "old_us", change->old.median_ns);
    json_microseconds(json, "new_us", change->new.median_ns);
    json_microseconds(json, "change_us", change->change_ns);
    json_string(json, "verdict", shift_names[change->verdict]);
    json_string(json, "trend", trend_names[change->trend]);
}

static void json_changes(struct json *json, const char *key, const struct changes *changes)
{
    json_array(json, key);
    for (size_t i = 0; i < changes->count; i++) {
        json_object(json, NULL);
        json_string(json, "name", changes->items[i].name);
        json_change(json, &changes->items[i]);
        json_end(json);
    }
    json_end(json);
}

static void json_one_sided(struct json *json, const char *key, const struct one_sided *side)
{
    json_array(json, key);
    for (size_t i = 0; i < side->count; i++) {
        json_object(json, NULL);
        json_measured_module(json, side->modules[i]);
        json_change(json, &side->changes[i]);
        json_end(json);
    }
    json_end(json);
}

static void json_line_number(struct json *json, const char *key, int64_t line)
{
    if (line)
        json_integer(json, key, line);
    else
        json_null(json, key);
}

static void json_line_changes(struct json *json, const struct diff *diff)
{
    json_array(json, "lines");
    for (size_t i = 0; i < diff->line_count; i++) {
        const struct line_change *line = &diff->lines[i];
        json_object(json, NULL);
        json_string(json, "name", line->change.name);
        json_boolean(json, "notable", line->change.notable);
        json_string(json, "module", line->body->module);
        json_string(json, "file", line->body->file);
        json_line_number(json, "line", line->new_line);
        json_line_number(json, "old_line", line->old_line);
        json_string(json, "source", line->source);
        json_string(json, "callee", line->callee);
        json_change(json, &line->change);
        json_end(json);
    }
    json_end(json);
}

static void json_callee_changes(struct json *json, const struct diff *diff)
{
    json_array(json, "callees");
    for (size_t i = 0; i < diff->callees.count; i++) {
        const struct change *change = &diff->callees.items[i];
        json_object(json, NULL);
        json_string(json, "name", change->name);
        json_boolean(json, "notable", change->notable);
        json_change(json, change);
        json_end(json);
    }
    json_end(json);
}

static void json_roles(struct json *json, const struct diff *diff)
{
    json_array(json, "per_process");
    for (const struct role_change *role = diff->roles; role < diff->roles + diff->role_count;
         role++) {
        json_object(json, NULL);
        json_string(json, "role", role->name);
        json_per_process(json, "old", role->old);
        json_per_process(json, "new", role->new);
        json_change(json, &role->total);
        json_changes(json, "modules", &role->modules);
        json_end(json);
    }
    json_end(json);
}

void json_diff(struct json *json, const char *key, const struct diff *diff)
{
    json_object(json, key);
    json_boolean(json, "comparable", diff->comparable);
    json_alerts(json, "alerts", &diff->alerts);
    json_object(json, "evidence");
    json_evidence(json, "old", &diff->old->typical->evidence);
    json_evidence(json, "new", &diff->new->typical->evidence);
    json_end(json);
    json_boolean(json, "alike", diff->alike);
    json_boolean(json, "many_processes", diff->many_processes);
    json_integer(json, "least_runs", LEAST_RUNS_FOR_NOISE);
    json_roles(json, diff);
    json_run_set(json, "old", diff->old);
    json_run_set(json, "new", diff->new);
    json_object(json, "total");
    json_change(json, &diff->total);
    json_end(json);
    json_one_sided(json, "added", &diff->added);
    json_one_sided(json, "removed", &diff->removed);
    json_causes(json, "added_by", &diff->added.causes);
    json_causes(json, "removed_by", &diff->removed.causes);
    json_changes(json, "packages", &diff->packages);
    json_changes(json, "modules", &diff->modules);
    json_line_changes(json, diff);
    json_callee_changes(json, diff);
    json_finish(json, &diff->notes);
}

void json_check(struct json *json, const char *key, const struct check *check)
{
    json_object(json, key);
    json_boolean(json, "passed", !check->failures);
    json_evidence(json, "evidence", &check->run_set->typical->evidence);
    json_run_set(json, "trace", check->run_set);
    json_array(json, "rules");
    for (size_t i = 0; i < check->count; i++) {
        const struct rule_result *rule_result = &check->rule_results[i];
        json_object(json, NULL);
        json_string(json, "rule", rule_names[rule_result->rule]);
        json_string(json, "value", rule_result->value);
        json_boolean(json, "passed", rule_result->passed);
        json_string(json, "message", rule_result->message);
        if (rule_result->rule == RULE_MAX_MS)
            json_string(json, "verdict", shift_names[check->time_verdict]);
        json_measured(json, "modules", rule_result->modules, rule_result->count);
        json_causes(json, "causes", &rule_result->causes);
        if (rule_result->rule >= RULE_FORBID_LATE)
            json_late(json, "late", rule_result->late, rule_result->late_count);
        json_end(json);
    }
    json_end(json);
    json_finish(json, &check->notes);
}

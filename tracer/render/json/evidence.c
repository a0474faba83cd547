#include "render/json/evidence.h"

void json_alerts(struct json *json, const char *key, const struct alerts *alerts)
{
    struct arena arena = {0};
    json_array(json, key);
    for (size_t i = 0; i < alerts->count; i++) {
        const struct alert *alert = alerts->items[i];
        json_object(json, NULL);
        json_string(json, "kind", alert_kind_names[alert->kind]);
        json_boolean(json, "incomplete", alert->incomplete);
        json_string(json, "headline", alert_headline(&arena, alert));
        json_string(json, "detail", alert->detail);
        json_integer(json, "pid", alert->pid);
        json_integer(json, "count", (int64_t)alert->count);
        json_end(json);
    }
    json_end(json);
    arena_free(&arena);
}

static void json_known(struct json *json, const char *key, int value, bool known)
{
    if (known)
        json_integer(json, key, value);
    else
        json_null(json, key);
}

static void json_ending(struct json *json, const struct process_ending *ending)
{
    json_object(json, NULL);
    json_integer(json, "pid", ending->process->pid);
    json_string(json, "ending", ending_names[ending->kind]);
    json_known(json, "status", ending->status, ending->status >= 0);
    json_known(json, "signal", ending->signal, ending->signal);
    json_string(json, "error", ending->error);
    json_boolean(json, "ended_by_parent", ending->dismissed);
    json_known(json, "untimed_us", ending->untimed_ns / 1000, ending->load_ns);
    json_array(json, "unwatched");
    for (enum unwatched what = 0; what < UNWATCHED_COUNT; what++)
        if (ending->unwatched[what])
            json_string(json, NULL, unwatched_names[what]);
    json_end(json);
    json_end(json);
}

void json_evidence(struct json *json, const char *key, const struct evidence *evidence)
{
    json_object(json, key);
    json_boolean(json, "complete", !evidence->why_incomplete);
    json_boolean(json, "troubled", evidence->troubled);
    json_alerts(json, "alerts", &evidence->alerts);
    json_array(json, "processes");
    for (size_t i = 0; i < evidence->process_count; i++)
        json_ending(json, &evidence->endings[i]);
    json_end(json);
    json_object(json, "conditions");
    json_boolean(json, "cold_bytecode", evidence->conditions.cold_bytecode);
    json_boolean(json, "busy", evidence->conditions.busy);
    json_integer(json, "runs", (int64_t)evidence->conditions.runs);
    json_integer(json, "processes", (int64_t)evidence->process_count);
    json_end(json);
    json_end(json);
}

#include "render/json/commands.h"

static void json_line_members(struct json *json, const struct finding_line *item)
{
    json_string(json, "file", item->file);
    if (item->line)
        json_integer(json, "line", item->line);
    else
        json_null(json, "line");
    json_string(json, "place", item->location);
    json_string(json, "text", item->text);
}

static void json_finding_lines(struct json *json, const char *key,
                               const struct finding_lines *lines)
{
    json_array(json, key);
    for (size_t i = 0; i < lines->count; i++) {
        json_object(json, NULL);
        json_line_members(json, &lines->items[i]);
        json_end(json);
    }
    json_end(json);
}

static void json_facts(struct json *json, const struct finding *finding)
{
    json_array(json, "facts");
    for (size_t i = 0; i < finding->fact_count; i++) {
        json_object(json, NULL);
        json_string(json, "topic", fact_topic_names[finding->facts[i].topic]);
        json_line_members(json, &finding->facts[i].line);
        json_end(json);
    }
    json_end(json);
}

static void json_finding(struct json *json, const struct finding *finding)
{
    const struct args *site = finding->site ? finding->site->args : NULL;
    json_string(json, "kind", finding_kind_names[finding->kind]);
    json_string(json, "severity", severity_names[finding->severity]);
    json_string(json, "module", finding->module);
    json_string(json, "message", finding->message);
    json_arg(json, site, KEY_FILE);
    json_arg(json, site, KEY_LINE);
    json_integer(json, "pid", finding->span->track->process->pid);
    json_boolean(json, "fatal", finding->fatal);
    if (finding->cost_ns)
        json_microseconds(json, "cost_us", finding->cost_ns);
    else
        json_null(json, "cost_us");
    json_finding_lines(json, "evidence", &finding->evidence);
    json_facts(json, finding);
    json_string(json, "fix", finding->fix);
    json_finding_lines(json, "edits", &finding->edits);
    json_string(json, "patch", finding->patch);
    json_boolean(json, "prefer_patch", finding->shows_patch);
    json_string(json, "command", finding->command);
}

static void json_cure(struct json *json, const char *key, const struct cure *cure)
{
    json_object(json, key);
    json_string(json, "kind", cure_kind_names[cure->kind]);
    json_boolean(json, "tried", cure->result != CURE_UNTRIED);
    json_string(json, "result", cure_result_names[cure->result]);
    json_string(json, "change", cure->change);
    json_string(json, "detail", cure->detail);
    json_string(json, "command", cure->command);
    json_string(json, "patch", cure->patch);
    json_end(json);
}

static void json_reruns(struct json *json, const struct cure_search *search)
{
    if (search->cure)
        json_cure(json, "cure", search->cure);
    else
        json_null(json, "cure");
    json_object(json, "reruns");
    json_boolean(json, "failed", search->failed);
    if (search->status < 0)
        json_null(json, "status");
    else
        json_integer(json, "status", search->status);
    json_integer(json, "runs", (int64_t)search->runs);
    json_string(json, "summary", search->summary);
    json_array(json, "changes");
    for (size_t i = 0; i < search->tried.count; i++)
        json_cure(json, NULL, &search->tried.items[i]);
    json_end(json);
    json_end(json);
}

void json_doctor(struct json *json, const char *key, const struct doctor_answer *answer)
{
    const struct analysis *analysis = answer->overview.analysis;
    json_object(json, key);
    if (answer->reruns)
        json_reruns(json, answer->reruns);
    json_evidence(json, "evidence", &analysis->evidence);
    json_array(json, "findings");
    for (size_t i = 0; i < answer->count; i++) {
        json_object(json, NULL);
        json_finding(json, answer->findings->items[i]);
        json_end(json);
    }
    json_end(json);
    json_array(json, "notes");
    const struct notes *lists[] = {&analysis->notes, &answer->findings->notes};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            json_string(json, NULL, lists[i]->items[j]);
    json_end(json);
    json_end(json);
}

#include "render/json/bodies.h"

static void json_line(struct json *json, const struct line_row *row)
{
    const struct body_line *line = row->line;
    json_object(json, NULL);
    json_string(json, "module", line->body->module->name);
    json_string(json, "file", line->body->file);
    json_integer(json, "line", line->line);
    json_integer(json, "last_line", line->last_line);
    json_microseconds(json, "self_us", line->self_ns);
    json_string(json, "source", line->source);
    json_string(json, "callee", row->main_callee);
    json_array(json, "calls");
    for (size_t i = 0; i < line->call_count; i++)
        json_string(json, NULL, line->calls[i].callee->name);
    json_end(json);
    json_end(json);
}

static void json_callee(struct json *json, const struct callee *callee)
{
    json_object(json, NULL);
    json_string(json, "name", callee->name);
    json_microseconds(json, "self_us", callee->self_ns);
    json_integer(json, "count", callee->count);
    json_integer(json, "modules", callee->module_count);
    json_end(json);
}

void json_bodies(struct json *json, const struct lines_answer *answer)
{
    json_boolean(json, "lines_recorded", answer->recorded);
    json_array(json, "lines");
    for (size_t i = 0; i < answer->line_count; i++)
        json_line(json, &answer->lines[i]);
    json_end(json);
    json_array(json, "callees");
    for (size_t i = 0; i < answer->callee_count; i++)
        json_callee(json, answer->callees[i]);
    json_end(json);
    json_array(json, "without_lines");
    for (size_t i = 0; i < answer->unsplit_count; i++) {
        json_object(json, NULL);
        json_string(json, "module", answer->unsplit[i].module->name);
        json_microseconds(json, "self_us", answer->unsplit[i].time_ns);
        json_end(json);
    }
    json_end(json);
    json_string(json, "lines_hint", answer->hint);
}

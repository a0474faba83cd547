#include "render/json/bodies.h"

static void json_line(struct json *json, const struct body_line *line)
{
    json_object(json, NULL);
    json_string(json, "module", line->body->module->name);
    json_string(json, "file", line->body->file);
    json_integer(json, "line", line->line);
    json_integer(json, "last_line", line->last_line);
    json_microseconds(json, "self_us", line->self_ns);
    json_string(json, "source", line->source);
    json_string(json, "callee", body_line_main_callee(line));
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

void json_bodies(struct json *json, const struct analysis *analysis, const struct module *module)
{
    const struct bodies *bodies = &analysis->bodies;
    const struct profile *profile = &analysis->profile;
    struct arena arena = {0};
    struct body_view view = module ? bodies_of_module(&arena, bodies, module)
                                   : (struct body_view){.line_count = bodies->line_count,
                                                        .callee_count = bodies->callee_count};
    json_array(json, "lines");
    for (size_t i = 0; i < view.line_count; i++)
        json_line(json, module ? &view.lines[i] : bodies->lines[i]);
    json_end(json);
    json_array(json, "callees");
    for (size_t i = 0; i < view.callee_count; i++)
        json_callee(json, module ? &view.callees[i] : bodies->callees[i]);
    json_end(json);
    json_array(json, "without_lines");
    for (size_t i = 0; bodies->recorded && i < profile->module_count; i++) {
        if (bodies->unsplit_ns[i] > 0 && (!module || module->index == i)) {
            json_object(json, NULL);
            json_string(json, "module", profile->modules[i]->name);
            json_microseconds(json, "self_us", bodies->unsplit_ns[i]);
            json_end(json);
        }
    }
    json_end(json);
    json_string(json, "lines_hint", bodies_hint(&arena, bodies, profile, module));
    arena_free(&arena);
}

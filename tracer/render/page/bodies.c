#include "render/page/parts.h"

enum {
    MOST_LINES = 5000,
    MOST_CALLEES = 500,
    MOST_LINES_OF_CALLEE = 20
};

static void write_line(struct json *json, const struct body_line *line)
{
    json_object(json, NULL);
    json_string(json, "module", line->body->module->name);
    json_string(json, "file", line->body->short_file);
    json_integer(json, "line", line->line);
    json_integer(json, "lastLine", line->last_line);
    json_string(json, "source", line->source);
    json_integer(json, "time", line->self_ns);
    json_string(json, "callee", body_line_main_callee(line));
    json_end(json);
}

static void write_callee(struct json *json, const struct callee *callee,
                         struct body_line *const *lines, size_t line_count)
{
    json_object(json, NULL);
    json_string(json, "name", callee->name);
    json_integer(json, "time", callee->self_ns);
    json_integer(json, "count", callee->count);
    json_integer(json, "modules", callee->module_count);
    json_array(json, "lines");
    for (size_t i = 0, found = 0; i < line_count && found < MOST_LINES_OF_CALLEE; i++) {
        for (size_t j = 0; j < lines[i]->call_count; j++) {
            if (lines[i]->calls[j].callee == callee) {
                json_integer(json, NULL, i);
                found++;
            }
        }
    }
    json_end(json);
    json_end(json);
}

/* What the page's lines leave of each module's `body` phase. */
static void write_rests(struct page *page, size_t line_count)
{
    const struct profile *profile = &page->analysis->profile;
    const struct bodies *bodies = &page->analysis->bodies;
    int64_t *listed_ns = arena_array(&page->arena, profile->module_count, sizeof *listed_ns);
    for (size_t i = 0; i < line_count; i++)
        listed_ns[bodies->lines[i]->body->module->index] += bodies->lines[i]->self_ns;
    json_array(&page->json, "rest");
    for (size_t i = 0; i < profile->module_count; i++) {
        if (!listed_ns[i])
            continue;
        json_object(&page->json, NULL);
        json_string(&page->json, "module", profile->modules[i]->name);
        json_integer(&page->json, "time", profile->modules[i]->phase_ns[PHASE_BODY] - listed_ns[i]);
        json_end(&page->json);
    }
    json_end(&page->json);
}

void page_bodies(struct page *page)
{
    const struct bodies *bodies = &page->analysis->bodies;
    struct json *json = &page->json;
    json_object(json, "bodies");
    json_boolean(json, "recorded", bodies->recorded);
    json_string(json, "hint", bodies_hint(&page->arena, bodies, &page->analysis->profile, NULL));
    size_t count = 0;
    json_array(json, "lines");
    while (count < bodies->line_count && count < MOST_LINES &&
           bodies->lines[count]->self_ns >= LEAST_SHOWN_LINE_NS)
        write_line(json, bodies->lines[count++]);
    json_end(json);
    json_array(json, "callees");
    for (size_t i = 0; i < bodies->callee_count && i < MOST_CALLEES &&
                       bodies->callees[i]->self_ns >= LEAST_SHOWN_LINE_NS;
         i++)
        write_callee(json, bodies->callees[i], bodies->lines, count);
    json_end(json);
    write_rests(page, count);
    json_end(json);
}

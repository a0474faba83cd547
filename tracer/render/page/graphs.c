/* The flame graphs, their colours, and the graph from which the page values a part of the plan. */
#include "render/colours.h"
#include "render/page/parts.h"

static void write_paints(struct json *json, const struct colours *colours,
                         const struct report_answer *report)
{
    json_object(json, "paints");
    json_array(json, "packages");
    for (size_t i = 0; i < report->package_count; i++)
        json_string(json, NULL, colour_of_package(colours, report->packages[i].package));
    json_end(json);
    json_array(json, "modules");
    for (size_t i = 0; i < report->module_count + report->other_module_count; i++)
        json_string(json, NULL, colour_of_package(colours, report->modules[i].module->package));
    json_end(json);
    json_end(json);
}

static void write_flame(struct json *json, const char *key, const struct colours *colours,
                        const struct flame *flame)
{
    json_array(json, key);
    for (size_t i = 0; i < flame->count; i++) {
        const struct frame *frame = flame->frames[i];
        json_array(json, NULL);
        json_string(json, NULL, frame->name);
        json_integer(json, NULL, frame->depth);
        json_microseconds(json, NULL, frame->time_ns);
        json_microseconds(json, NULL, frame->self_ns);
        json_integer(json, NULL, frame->memory_kb);
        json_string(json, NULL, colour_of_frame(colours, frame));
        json_string(json, NULL, frame->module ? module_state_names[frame->state] : NULL);
        json_end(json);
    }
    json_end(json);
}

/* A node is [module or null, time, memory]. An arc is [from, also, to, statement...]: it loads `to`
 * if `from` and `also` load and none of its statements is deferred. Node 0 always loads. */
static void write_plan_graph(struct json *json, const struct plan_graph *graph)
{
    json_object(json, "planGraph");
    json_array(json, "nodes");
    for (size_t i = 0; i < graph->node_count; i++) {
        const struct node *node = graph->nodes[i];
        json_array(json, NULL);
        json_string(json, NULL, node && node->self.modules ? node->module->name : NULL);
        json_microseconds(json, NULL, graph->gain_ns[i]);
        json_integer(json, NULL, node ? node->self.memory_kb : 0);
        json_end(json);
    }
    json_end(json);
    json_array(json, "arcs");
    for (size_t i = 0; i < graph->arc_count; i++) {
        const struct arc *arc = &graph->arcs[i];
        json_array(json, NULL);
        json_integer(json, NULL, arc->from);
        json_integer(json, NULL, arc->also);
        json_integer(json, NULL, arc->to);
        for (size_t j = 0; j < COUNT_OF(arc->labels); j++)
            if (arc->labels[j] != NO_INDEX)
                json_integer(json, NULL, arc->labels[j]);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

void page_graphs(struct page *page)
{
    struct json *json = &page->json;
    const struct page_answer *answer = page->answer;
    struct colours colours = colours_choose(answer->packages, answer->package_count);
    write_paints(json, &colours, &answer->report);
    json_object(json, "flames");
    write_flame(json, "first", &colours, &answer->nesting);
    write_flame(json, "retained", &colours, &answer->retention);
    if (answer->diff)
        write_flame(json, "before", &colours, &answer->old_nesting);
    json_end(json);
    write_plan_graph(json, &answer->savings.plan.graph);
    colours_free(&colours);
}

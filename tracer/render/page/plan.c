#include "analysis/plan/plan.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/describe.h"
#include "render/page/parts.h"

/* `--keep pkg` holds all of pkg, so `from pkg import sub` is named by its submodules. */
static void write_names_to_keep(struct page *page, const struct statement *statement)
{
    const struct string_list *submodules = arg_list(statement->span->args, KEY_SUBMODULES);
    /* An installed program counts as the user's own, but `fix` leaves its files alone. */
    bool fix_edits = statement->owner == OWNER_USER && !below_site_packages(statement->file);
    json_array(&page->json, "keep");
    for (size_t i = 0; fix_edits && i < MAX(submodules->count, 1); i++) {
        const char *name = submodules->count ? arena_printf(&page->arena, "%s.%s",
                                                            statement->target, submodules->items[i])
                                             : statement->target;
        json_string(&page->json, NULL, words_shell_quoted(&page->arena, name));
    }
    json_end(&page->json);
}

static void write_steps(struct page *page, const struct plan *plan)
{
    struct json *json = &page->json;
    uint32_t *places =
        arena_array(&page->arena, page->analysis->profile.statement_count, sizeof *places);
    const struct judgement *judgements = uses_judge_each(
        page->analysis, (struct indexes){plan->whole.labels, plan->whole.statement_count},
        &page->arena);
    json_array(json, "statements");
    for (uint32_t i = 0; i < plan->whole.statement_count; i++) {
        const struct statement *statement = plan->whole.statements[i];
        json_object(json, NULL);
        page_span(page, "span", statement->span);
        json_string(json, "verdict", verdict_names[judgements[i].verdict]);
        json_string(json, "reason", judgements[i].reason);
        write_names_to_keep(page, statement);
        json_end(json);
        places[plan->whole.labels[i]] = i;
    }
    json_end(json);
    json_array(json, "steps");
    for (size_t i = 0; i < plan->step_count; i++) {
        const struct saving *saving = &plan->steps[i].saving;
        json_object(json, NULL);
        json_integer(json, "time", saving->saved.time_ns);
        json_integer(json, "totalTime", plan->steps[i].total.time_ns);
        json_integer(json, "modules", saving->saved.modules);
        json_integer(json, "memory", saving->saved.memory_kb);
        json_boolean(json, "own", i < plan->own_step_count);
        json_array(json, "statements");
        for (size_t j = 0; j < saving->statement_count; j++)
            json_integer(json, NULL, places[saving->labels[j]]);
        json_end(json);
        json_array(json, "effects");
        for (size_t j = 0; j < saving->effect_count; j++)
            json_string(json, NULL, words_effect(&page->arena, saving->effects[j]));
        json_end(json);
        json_end(json);
    }
    json_end(json);
}

/* A node is [module or -1, time, memory]. An arc is [from, also, to, statement...]: it loads `to`
 * if `from` and `also` load and none of its statements is deferred. Node 0 always loads. */
static void write_graph(struct json *json, const struct plan_graph *graph)
{
    json_array(json, "nodes");
    for (size_t i = 0; i < graph->node_count; i++) {
        const struct node *node = graph->nodes[i];
        json_array(json, NULL);
        json_integer(json, NULL, node && node->self.modules ? (int64_t)node->module->index : -1);
        json_integer(json, NULL, node ? node->self.time_ns : 0);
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
}

/* Whole and ready for a shell, unlike the one for display. `fix` turns tracing on itself. */
static const char *command_to_fix(struct arena *arena, const struct process *process)
{
    const struct string_list *argv = arg_list(process->header, KEY_ARGV);
    const char *text = NULL;
    for (size_t i = 0; i < argv->count; i++) {
        const char *word = words_shell_quoted(arena, argv->items[i]);
        if (strcmp(word, "-X") == 0 && i + 1 < argv->count &&
            strstr(argv->items[i + 1], "importtrace") == argv->items[i + 1])
            i++;
        else
            text = text ? arena_printf(arena, "%s %s", text, word) : word;
    }
    return text;
}

void page_plan(struct page *page)
{
    struct plan plan = plan_build(page->analysis);
    json_object(&page->json, "plan");
    json_string(&page->json, "verdict", verdict_names[plan.verdict]);
    const struct process *process = page->analysis->profile.processes[0];
    json_string(&page->json, "command", command_to_fix(&page->arena, process));
    json_string(&page->json, "folder", arg_text(process->header, KEY_CWD));
    write_steps(page, &plan);
    write_graph(&page->json, &plan.graph);
    json_end(&page->json);
    plan_free(&plan);
}

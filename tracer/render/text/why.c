#include "render/text/why.h"

#include <string.h>

#include "analysis/describe.h"
#include "base/table.h"
#include "render/json/parts.h"
#include "render/text/parts.h"
#include "render/text/savings.h"

static void print_heading(struct output *out, const char *text)
{
    print_newline(out);
    print_line(out, STYLE_HEADING, "%s", text);
}

static void print_outcome(struct output *out, const struct answer *answer)
{
    static const char *const outcomes[MODULE_STATE_COUNT] = {
        [MODULE_UNSEEN] = "was not seen to load: other code put it in sys.modules",
        [MODULE_NOT_FOUND] = "was not found",
        [MODULE_PRELOADED] = "was loaded before tracing began",
        [MODULE_RAISED] = "failed to load",
        [MODULE_UNFINISHED] = "was still loading when the trace ended",
        [MODULE_LOADED] = "was loaded"};
    struct arena *arena = &out->arena;
    const struct module *module = answer->module;
    const struct args *args = module->span ? module->span->args : NULL;
    print(out, STYLE_HEADING, "%s", module->name);
    print(out, STYLE_PLAIN, " %s", outcomes[module->state]);
    if (arg_text(args, KEY_ORIGIN))
        print(out, STYLE_PLAIN, " (%s)", arg_text(args, KEY_ORIGIN));
    print_newline(out);
    if (module->span && arg_text(args, KEY_ERROR))
        print_line(out, STYLE_ERROR, "%s",
                   words_error(arena, module->span, arg_text(args, KEY_ERROR)));
    if (module_ran(module))
        print_line(out, STYLE_PLAIN, "It took %s itself and %s in total, and retains %s.",
                   words_time(arena, module->self_ns), words_time(arena, module->total_ns),
                   words_cost(arena, module->retained));
    if (answer->with_submodules.time_ns > module->retained.time_ns)
        print_line(out, STYLE_PLAIN, "Together with its submodules, it retains %s.",
                   words_cost(arena, answer->with_submodules));
}

static struct row importer_row(struct arena *arena, const struct edge *edge)
{
    const char *running = edge->from->module ? edge->from->module->name : "the program";
    if (edge->kind == EDGE_REFERENCE)
        return (struct row){{running, "holds it, as an extension"}};
    if (edge->kind == EDGE_DIRECT)
        return (struct row){{running, process_is_log(edge->span->track->process)
                                          ? "imports it"
                                          : "runs it without an import"}};
    bool elsewhere =
        edge->from->module && edge->statement && !arg_is(edge->span->args, KEY_IMPORTER, running);
    return (struct row){{place_of_span(arena, edge->span), words_statement(arena, edge->span),
                         elsewhere ? arena_printf(arena, "while importing %s", running) : NULL}};
}

static void print_importers(struct output *out, const struct answer *answer, size_t rows)
{
    struct table table = {
        .columns = {{NULL, true, STYLE_NAME}, {.left_aligned = true}, {NULL, true, STYLE_DIM}}};
    const struct span *first = answer->module->span;
    size_t others = 0, inside = 0;
    for (size_t i = 0; i < answer->importer_count; i++) {
        const struct edge *edge = answer->importers[i];
        if (first && (edge->span == first || edge->span == first->parent))
            continue;
        if (why_is_inside(edge))
            inside++;
        else if (others++ < rows)
            table_add(&table, importer_row(&out->arena, edge));
    }
    if (others)
        print_heading(out, first ? "Also imported by" : "Imported by");
    else if (analysis_has_hits(answer->analysis))
        print_heading(out, !first   ? "Nothing imports it"
                           : inside ? "Nothing else outside it imports it"
                                    : "Nothing else imports it");
    table_print(out, &table, others);
    if (inside && others)
        print_line(out, STYLE_DIM, "  and %s in its own submodules",
                   words_count(&out->arena, (int64_t)inside, "import"));
}

static void print_cuts(struct output *out, const struct answer *answer, size_t rows)
{
    for (size_t i = 0; i < answer->cuts.count; i++) {
        const struct saving *cut = &answer->cuts.items[i];
        print_newline(out);
        print(out, STYLE_HEADING, "%s %s%s%s", i ? "Or" : "To drop it, remove or defer",
              words_count(&out->arena, (int64_t)cut->statement_count, "statement"),
              cut->own ? " of yours" : "", i ? ", closer to it" : "");
        print_line(out, STYLE_GOOD, "  saves %s", words_cost(&out->arena, cut->saved));
        print_statements(out, cut->statements, cut->statement_count, rows);
    }
    if (!answer->cuts.count && module_ran(answer->module) && !analysis_is_log(answer->analysis)) {
        print_newline(out);
        print_line(out, STYLE_PLAIN,
                   "No set of up to %d statements drops it: Python, C code or a loader may run it.",
                   WHY_MOST_STATEMENTS);
    }
}

static const char *finder_outcome(const struct span *finder)
{
    if (arg_text(finder->args, KEY_ERROR))
        return arg_text(finder->args, KEY_ERROR);
    if (strcmp(finder->name, "None") == 0)
        return "no hook takes it";
    if (arg_is(finder->args, KEY_ROLE, "hook"))
        return arg_flag(finder->args, KEY_FOUND) ? "path hook, accepts" : "path hook";
    return arg_flag(finder->args, KEY_PORTION) ? "portion"
           : arg_flag(finder->args, KEY_FOUND) ? "found"
                                               : "no";
}

static void print_search(struct output *out, const struct answer *answer)
{
    struct arena *arena = &out->arena;
    struct table table = {
        .columns = {{0}, {NULL, true, STYLE_NAME}, {.left_aligned = true}, {.left_aligned = true}}};
    for (size_t i = 0; i < answer->finder_count; i++) {
        const struct span *finder = answer->finders[i];
        const char *entry = arg_text(finder->args, KEY_ENTRY);
        table_add(&table, (struct row){{
                              arena_printf(arena, "%.0f us", (double)span_duration(finder) / 1000),
                              arena_printf(arena, "%s%s",
                                           finder->parent->category == CATEGORY_FINDER ? "  " : "",
                                           finder->name),
                              finder_outcome(finder),
                              entry && !*entry ? "the working directory" : entry,
                          }});
    }
    if (table.row_count)
        print_heading(out, "The search");
    table_print(out, &table, 0);
}

void print_answer(struct output *out, const struct answer *answer, size_t rows)
{
    const struct module *module = answer->module;
    print_outcome(out, answer);
    if (module->span) {
        print_heading(out, module_is_loaded(module) ? "First loaded by" : "First asked for by");
        print_chain(out, 2, module->span);
    }
    print_importers(out, answer, rows);
    print_cuts(out, answer, rows);
    print_search(out, answer);
    print_notes(out, answer->analysis);
}

static void json_importers(struct json *json, const struct answer *answer)
{
    static const char *const kinds[] = {[EDGE_TARGET] = "import",
                                        [EDGE_PARENT] = "parent",
                                        [EDGE_DIRECT] = "direct",
                                        [EDGE_REFERENCE] = "reference"};
    json_array(json, "importers");
    for (size_t i = 0; i < answer->importer_count; i++) {
        const struct edge *edge = answer->importers[i];
        const char *running = edge->from->module ? edge->from->module->name : NULL;
        const struct args *site = edge->statement ? edge->span->args : NULL;
        json_object(json, NULL);
        json_string(json, "importer", arg_text_or(site, KEY_IMPORTER, running));
        json_arg(json, site, KEY_FILE);
        json_arg(json, site, KEY_LINE);
        json_arg(json, site, KEY_FUNCTION);
        json_string(json, "during", running);
        json_string(json, "kind", kinds[edge->kind]);
        json_boolean(json, "inside", why_is_inside(edge));
        json_end(json);
    }
    json_end(json);
}

static void json_search(struct json *json, const struct answer *answer)
{
    json_array(json, "search");
    for (size_t i = 0; i < answer->finder_count; i++) {
        const struct span *finder = answer->finders[i];
        json_object(json, NULL);
        json_string(json, "finder", finder->name);
        json_arg(json, finder->args, KEY_ROLE);
        json_arg(json, finder->args, KEY_ENTRY);
        json_boolean(json, "found", arg_flag(finder->args, KEY_FOUND));
        json_microseconds(json, "total_us", span_duration(finder));
        json_end(json);
    }
    json_end(json);
}

void json_answer(struct output *out, const struct answer *answer)
{
    const struct module *module = answer->module;
    const struct saving none = {0}, *cuts = answer->cuts.items;
    const struct saving *cut = answer->cuts.count > 0 ? &cuts[0] : &none;
    size_t other_count = answer->cuts.count - (cut != &none);
    struct json json = {.stream = out->stream};
    json_object(&json, NULL);
    json_string(&json, "module", module->name);
    json_string(&json, "state", module_state_names[module->state]);
    json_arg(&json, module->span ? module->span->args : NULL, KEY_ORIGIN);
    json_microseconds(&json, "self_us", module->self_ns);
    json_microseconds(&json, "total_us", module->total_ns);
    json_microseconds(&json, "retained_us", module->retained.time_ns);
    json_microseconds(&json, "with_submodules_us", answer->with_submodules.time_ns);
    json_chain(&json, "chain", module->span);
    json_importers(&json, answer);
    json_statements(&json, "cut", cut->statements, cut->statement_count);
    json_microseconds(&json, "saved_us", cut->saved.time_ns);
    json_savings(&json, "other_cuts", cut + 1, other_count);
    json_search(&json, answer);
    json_notes(&json, answer->analysis);
    json_end(&json);
}

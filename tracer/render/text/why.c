#include "render/text/commands.h"

#include "analysis/describe.h"
#include "base/table.h"
#include "render/text/bodies.h"
#include "render/text/parts.h"

enum {
    DEFAULT_BODY_ROWS = 10,
    DEFAULT_ROWS = 50
};

static void print_outcome(struct output *out, const struct why_answer *answer)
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
    bool registered = span_is_registered(module->span);
    if (registered)
        print(out, STYLE_PLAIN, " was put in sys.modules by %s, with no import",
              arg_text_or(args, KEY_REGISTERED_BY, "the program"));
    else
        print(out, STYLE_PLAIN, " %s", outcomes[module->state]);
    if (arg_text(args, KEY_ALIAS_OF))
        print(out, STYLE_PLAIN, ", as another name for %s", arg_text(args, KEY_ALIAS_OF));
    if (arg_text(args, KEY_ORIGIN))
        print(out, STYLE_PLAIN, " (%s)", arg_text(args, KEY_ORIGIN));
    print_newline(out);
    if (module->span && arg_text(args, KEY_ERROR))
        print_line(out, STYLE_ERROR, "%s",
                   words_error(arena, module->span, arg_text(args, KEY_ERROR)));
    if (registered)
        print_line(out, STYLE_PLAIN, "Any time that it took counts as theirs.");
    else if (answer->ran)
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
        return (struct row){{running, process_is_log(edge->span->track->process) ? "imports it"
                                      : span_is_registered(edge->span)
                                          ? "puts it in sys.modules"
                                          : "runs it without an import"}};
    bool elsewhere =
        edge->from->module && edge->statement && !arg_is(edge->span->args, KEY_IMPORTER, running);
    return (struct row){{place_of_span(arena, edge->span), words_statement(arena, edge->span),
                         elsewhere ? arena_printf(arena, "while importing %s", running) : NULL}};
}

static void print_importers(struct output *out, const struct why_answer *answer, size_t rows)
{
    struct table table = {
        .columns = {{NULL, true, STYLE_NAME}, {.left_aligned = true}, {NULL, true, STYLE_DIM}}};
    const struct span *first = answer->module->span;
    size_t others = 0, inside = 0;
    for (size_t i = 0; i < answer->importer_count; i++) {
        const struct edge *edge = &answer->importers[i];
        if (first && (edge->span == first || edge->span == first->parent))
            continue;
        if (i >= answer->outside_count)
            inside++;
        else if (others++ < rows)
            table_add(&table, importer_row(&out->arena, edge));
    }
    if (others)
        print_heading(out, "%s", first ? "Also imported by" : "Imported by");
    else if (answer->overview.has_hits)
        print_heading(out, "%s",
                      !first   ? "Nothing imports it"
                      : inside ? "Nothing else outside it imports it"
                               : "Nothing else imports it");
    table_print(out, &table, others);
    if (inside && others)
        print_line(out, STYLE_DIM, "  and %s in its own submodules",
                   words_count(&out->arena, inside, "import"));
}

static void print_cuts(struct output *out, const struct why_answer *answer, size_t rows)
{
    for (size_t i = 0; i < answer->cuts.count; i++) {
        const struct saving *cut = &answer->cuts.items[i];
        print_newline(out);
        print(out, STYLE_HEADING, "%s %s%s%s", i ? "Or" : "To drop it, remove or defer",
              words_count(&out->arena, cut->statement_count, "statement"),
              cut->own ? " of yours" : "", i ? ", closer to it" : "");
        print_line(out, STYLE_GOOD, "  saves %s", words_cost(&out->arena, cut->saved));
        print_statements(out, cut->statements, cut->statement_count, rows);
    }
    if (!answer->cuts.count && answer->ran && !answer->overview.is_log) {
        print_newline(out);
        print_line(out, STYLE_PLAIN,
                   "No set of up to %d statements drops it: Python, C code or a loader may run it.",
                   WHY_MOST_STATEMENTS);
    }
}

static void print_search(struct output *out, const struct why_answer *answer)
{
    struct arena *arena = &out->arena;
    struct table table = {
        .columns = {{0}, {NULL, true, STYLE_NAME}, {.left_aligned = true}, {.left_aligned = true}}};
    for (size_t i = 0; i < answer->finder_count; i++) {
        const struct span *finder = answer->finders[i];
        table_add(&table, (struct row){{
                              arena_printf(arena, "%.0f us", (double)span_duration(finder) / 1000),
                              arena_printf(arena, "%s%s",
                                           finder->parent->category == CATEGORY_FINDER ? "  " : "",
                                           finder->name),
                              words_finder_outcome(finder),
                              words_finder_entry(finder),
                          }});
    }
    if (table.row_count)
        print_heading(out, "The search");
    table_print(out, &table, 0);
}

static void print_implicit_imports(struct output *out, const struct why_answer *answer, size_t rows)
{
    struct arena *arena = &out->arena;
    struct table table = {
        .columns = {{NULL, true, STYLE_NAME}, {.left_aligned = true}, {NULL, true, STYLE_DIM}}};
    for (size_t i = 0; i < answer->implicit_count && i < rows; i++) {
        const struct span *import = answer->implicit[i];
        table_add(&table, (struct row){{place_of_span(arena, import), words_import(arena, import),
                                        words_attempts(arena, import)}});
    }
    if (!answer->implicit_count)
        return;
    print_heading(out, "Its imports that look in the package first");
    table_print(out, &table, answer->implicit_count);
    if (answer->process_misses.count)
        print_line(
            out, STYLE_PLAIN,
            "  Searches that missed there: %zu, in %.0f us. In the whole process: %zu, in %s.",
            answer->misses.count, (double)answer->misses.time_ns / 1000,
            answer->process_misses.count, words_time(arena, answer->process_misses.time_ns));
}

void print_why(struct output *out, const struct why_answer *answer, size_t rows)
{
    size_t body_rows = rows ? rows : DEFAULT_BODY_ROWS;
    rows = rows ? rows : DEFAULT_ROWS;
    const struct module *module = answer->module;
    print_alerts(out, &answer->overview.analysis->evidence.alerts);
    print_outcome(out, answer);
    if (module->span) {
        print_heading(out, "%s", answer->loaded ? "First loaded by" : "First asked for by");
        print_chain(out, 2, module->span);
    }
    print_cuts(out, answer, rows);
    print_importers(out, answer, rows);
    print_body(out, &answer->lines, module, body_rows);
    print_search(out, answer);
    print_implicit_imports(out, answer, rows);
    print_notes(out, &answer->overview.analysis->notes);
}

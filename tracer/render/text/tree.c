#include "render/text/commands.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/describe.h"
#include "analysis/flame.h"
#include "base/table.h"
#include "render/text/sections.h"

/* Without --min-ms, a module needs one part in this many of the total. */
enum {
    DEFAULT_SHARE = 100
};

struct tree {
    const struct profile *profile;
    struct lookup nodes; /* by their first span */
    double least_ns;
    size_t hidden;
};

static const char *site_cell(struct arena *arena, const struct span *span)
{
    if (span->category != CATEGORY_MODULE || process_is_log(span->track->process))
        return NULL;
    const struct span *import = link_ending_at(span).import;
    return import ? words_site(arena, import) : "run without an import";
}

static struct row row_for(struct arena *arena, const struct tree *tree,
                          const struct tree_node *tree_node)
{
    const struct span *span = tree_node->span;
    const struct node *node = lookup_get(&tree->nodes, lookup_key_of(span));
    enum module_state state = module_state_of(span);
    const char *remark = state == MODULE_NOT_FOUND ? " (not found)"
                         : state != MODULE_LOADED
                             ? arena_printf(arena, " (%s)", module_state_names[state])
                         : span->inherited ? " (inherited)"
                                           : "";
    int64_t interpreter = span_interpreter(span);
    if (interpreter && (!span->module || span_interpreter(span->module) != interpreter))
        remark = arena_printf(arena, "%s (interpreter %" PRId64 ")", remark, interpreter);
    return (struct row){{
        words_time(arena, span_duration(span)),
        words_time(arena, tree_node->self_ns),
        node ? words_time(arena, node->retained.time_ns) : NULL,
        arena_printf(arena, "%*s%s%s", 2 * ((int)tree_node->depth - 1), "", span->name, remark),
        site_cell(arena, span),
    }};
}

static void print_track(struct output *out, struct tree *tree, const struct track *track)
{
    struct table table = {.columns = {{.heading = "total"},
                                      {.heading = "self"},
                                      {.heading = "retained"},
                                      {"module", true, STYLE_NAME},
                                      {"imported at", true, STYLE_DIM}}};
    size_t count;
    struct tree_node *nested = nesting_of(track, &count);
    for (size_t i = 1; i < count; i++) {
        if ((double)span_duration(nested[i].span) >= tree->least_ns || nested[i].span->unfinished)
            table_add(&table, row_for(&out->arena, tree, &nested[i]));
        else
            tree->hidden++;
    }
    free(nested);
    if (!table.row_count)
        return;
    const struct process *process = track->process;
    print_newline(out);
    if (tree->profile->process_count > 1 || process->track_count > 1)
        print_line(out, STYLE_HEADING, "Process %" PRId64 ", %s", process->pid,
                   words_track(&out->arena, track));
    table_print(out, &table, 0);
}

void print_tree(struct output *out, const struct report *report)
{
    const struct profile *profile = &report->analysis->profile;
    const struct graph *graph = &report->analysis->graph;
    struct tree tree = {.profile = profile,
                        .least_ns = report->min_ms ? *report->min_ms * 1e6
                                                   : (double)profile->total_ns / DEFAULT_SHARE};
    for (size_t i = 0; i < graph->node_count; i++)
        lookup_put(&tree.nodes, lookup_key_of(graph->nodes[i]->span), graph->nodes[i]);
    print_headline(out, report->analysis);
    for (size_t i = 0; i < profile->process_count; i++)
        for (size_t j = 0; j < profile->processes[i]->track_count; j++)
            print_track(out, &tree, profile->processes[i]->tracks[j]);
    lookup_free(&tree.nodes);
    if (tree.hidden) {
        print_newline(out);
        print_line(out, STYLE_DIM, "Not shown: %s under %.3g ms. --min-ms sets the threshold.",
                   words_count(&out->arena, tree.hidden, "module"), tree.least_ns / 1e6);
    }
    print_notes(out, &report->analysis->notes);
}

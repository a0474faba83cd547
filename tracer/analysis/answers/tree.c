#include "analysis/answers/tree.h"

#include "analysis/flame.h"

static void add_track(struct tree_answer *answer, const struct lookup *nodes_by_span,
                      const struct track *track)
{
    struct tree_track shown = {.track = track};
    size_t count;
    struct tree_node *nested = nesting_of(track, &count);
    for (size_t i = 1; i < count; i++) {
        const struct span *span = nested[i].span;
        if ((double)span_duration(span) < answer->least_ns && !span->unfinished) {
            answer->hidden++;
            continue;
        }
        const struct node *node = lookup_get(nodes_by_span, lookup_key_of(span));
        ARENA_APPEND(&answer->arena, shown.rows, shown.count,
                     (struct tree_row){span, nested[i].depth - 1, module_state_of(span),
                                       nested[i].self_ns, node ? &node->retained : NULL});
    }
    free(nested);
    if (shown.count)
        ARENA_APPEND(&answer->arena, answer->tracks, answer->track_count, shown);
}

struct tree_answer tree_answer(const struct analysis *analysis, const double *min_ms)
{
    const struct profile *profile = &analysis->profile;
    const struct graph *graph = &analysis->graph;
    struct tree_answer answer = {.overview = overview_of(analysis),
                                 .least_ns =
                                     min_ms ? *min_ms * 1e6 : (double)profile->total_ns / 100};
    struct lookup nodes_by_span = {0};
    for (size_t i = 0; i < graph->node_count; i++)
        lookup_put(&nodes_by_span, lookup_key_of(graph->nodes[i]->span), graph->nodes[i]);
    for (size_t i = 0; i < profile->process_count; i++)
        for (size_t j = 0; j < profile->processes[i]->track_count; j++)
            add_track(&answer, &nodes_by_span, profile->processes[i]->tracks[j]);
    lookup_free(&nodes_by_span);
    return answer;
}

void tree_answer_free(struct tree_answer *answer)
{
    arena_free(&answer->arena);
}

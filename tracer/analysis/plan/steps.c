/* With every candidate removed, only the labels between what stays and what goes matter: the
 * boundary. A node goes once all those that lead to it do, so each such set is a possible step. */
#include "analysis/plan/steps.h"

#include <string.h>
#include <sys/param.h>

#include "base/lookup.h"

enum {
    WORD_BITS = 64,
    STEPS_PER_EXTRA = 8, /* later rounds take several steps at once, so that there are few rounds */
    VALUED_IN_FULL = 16  /* the best groups of an early round */
};

/* Nodes to which the same boundary labels lead. */
struct group {
    uint64_t *labels; /* a set of places in the boundary */
    size_t size;
    int64_t weight, gain; /* of its own nodes, and of all that its labels are known to cut off */
};

struct search {
    const struct digraph *graph;
    struct steps *steps;
    uint32_t *boundary, *place_of_label, *place_of_node; /* places are NO_INDEX for outsiders */
    size_t boundary_count, lost_count, words;
    uint64_t *sets;  /* for each lost node */
    uint64_t *taken; /* the boundary labels that are in a step */
    struct arena arena;
};

static uint32_t *unset_indexes(struct arena *arena, size_t count)
{
    return memset(arena_array(arena, count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

static bool stays(const struct search *search, uint32_t node)
{
    return search->place_of_node[node] == NO_INDEX && digraph_reaches(search->graph, node);
}

static uint32_t step_of_arc(const struct steps *steps, const struct arc *arc)
{
    uint32_t step = NO_INDEX;
    for (size_t i = 0; i < COUNT_OF(arc->labels); i++)
        if (arc->labels[i] != NO_INDEX)
            step = MIN(step, steps->of_label[arc->labels[i]]);
    return step;
}

static bool leads_to_lost(const struct search *search, const struct arc *arc)
{
    return search->place_of_node[arc->to] != NO_INDEX &&
           step_of_arc(search->steps, arc) == NO_INDEX &&
           digraph_reaches(search->graph, arc->from) && digraph_reaches(search->graph, arc->also);
}

static void find_lost(struct search *search, const bool *candidates)
{
    const struct digraph *graph = search->graph;
    uint32_t *labels = NULL;
    size_t count = 0;
    for (uint32_t i = 0; i < graph->label_count; i++)
        if (candidates[i] || search->steps->of_label[i] != NO_INDEX)
            ARENA_APPEND(&search->arena, labels, count, i);
    struct indexes lost = digraph_lost(graph, (struct indexes){0}, (struct indexes){labels, count});
    search->place_of_node = unset_indexes(&search->arena, graph->node_count);
    for (uint32_t i = 0; i < lost.count; i++)
        search->place_of_node[lost.items[i]] = i;
    search->lost_count = lost.count;
}

static void find_boundary(struct search *search, const bool *candidates)
{
    const struct digraph *graph = search->graph;
    search->place_of_label = unset_indexes(&search->arena, graph->label_count);
    for (size_t index = 0; index < graph->arc_count; index++) {
        const struct arc *arc = &graph->arcs[index];
        if (!leads_to_lost(search, arc) || !stays(search, arc->from) || !stays(search, arc->also))
            continue;
        uint32_t label = arc->labels[arc->labels[1] != NO_INDEX && candidates[arc->labels[1]]];
        if (search->place_of_label[label] == NO_INDEX) {
            search->place_of_label[label] = (uint32_t)search->boundary_count;
            ARENA_APPEND(&search->arena, search->boundary, search->boundary_count, label);
        }
    }
}

static uint64_t *set_of(const struct search *search, uint32_t node)
{
    uint32_t place = search->place_of_node[node];
    return place == NO_INDEX ? NULL : search->sets + place * search->words;
}

/* A label leads to the arc's end if, put back alone, it would open the arc and reach its start. */
static bool pass_on(const struct search *search, const struct arc *arc)
{
    uint32_t only = NO_INDEX;
    for (size_t i = 0; i < COUNT_OF(arc->labels); i++) {
        uint32_t place =
            arc->labels[i] == NO_INDEX ? NO_INDEX : search->place_of_label[arc->labels[i]];
        if (place != NO_INDEX && only != NO_INDEX && place != only)
            return false;
        only = MIN(only, place);
    }
    const uint64_t *from = set_of(search, arc->from), *also = set_of(search, arc->also);
    uint64_t *to = set_of(search, arc->to), added = 0;
    uint64_t mask = only == NO_INDEX ? UINT64_MAX : UINT64_C(1) << only % WORD_BITS;
    size_t start = only == NO_INDEX ? 0 : only / WORD_BITS;
    for (size_t i = start; to && i < (only == NO_INDEX ? search->words : start + 1); i++) {
        uint64_t bits = mask & (from ? from[i] : mask) & (also ? also[i] : mask);
        added |= bits & ~to[i];
        to[i] |= bits;
    }
    return added;
}

/* Arcs are in the order that they ran, and passes go each way in turn, so a few passes settle it.
 */
static const struct arc *arc_in_pass(const struct digraph *graph, size_t pass, size_t index)
{
    return &graph->arcs[pass % 2 ? graph->arc_count - 1 - index : index];
}

static void fill_sets(struct search *search)
{
    search->words = search->boundary_count / WORD_BITS + 1;
    search->sets = memory_array(search->lost_count * search->words, sizeof *search->sets);
    bool changed = true;
    for (size_t pass = 0; changed; pass++) {
        changed = false;
        for (size_t i = 0; i < search->graph->arc_count; i++) {
            const struct arc *arc = arc_in_pass(search->graph, pass, i);
            changed |= leads_to_lost(search, arc) && pass_on(search, arc);
        }
    }
}

/* Takes the labels that are gone out of each group, and merges those that are then alike. */
static size_t regroup(const struct search *search, struct group *groups, size_t count)
{
    struct lookup by_hash = {0};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct group group = {groups[i].labels, .weight = groups[i].weight};
        uint64_t hash = 0;
        for (size_t j = 0; j < search->words; j++) {
            if (group.labels[j] && (group.labels[j] &= ~search->taken[j])) {
                group.size += (size_t)__builtin_popcountll(group.labels[j]);
                hash =
                    ((hash ^ hash >> 32) + j + 1) * UINT64_C(0x9e3779b97f4a7c15) ^ group.labels[j];
            }
        }
        struct lookup_key key = {.first = (uintptr_t)hash};
        struct group *same = lookup_get(&by_hash, key);
        if (same && memcmp(same->labels, group.labels, search->words * sizeof(uint64_t)) == 0) {
            same->gain = same->weight += group.weight;
        } else if (group.size) {
            group.gain = group.weight;
            groups[kept] = group;
            lookup_put(&by_hash, key, &groups[kept++]);
        }
    }
    lookup_free(&by_hash);
    return kept;
}

static int by_gain_per_label(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    int order = ORDER((double)b->gain / (double)b->size, (double)a->gain / (double)a->size);
    return order ? order : ORDER(a->labels, b->labels);
}

static int64_t full_gain(const struct search *search, const struct group *group,
                         const struct group *groups, size_t count)
{
    int64_t gain = 0;
    for (const struct group *other = groups; other < groups + count; other++) {
        bool within = other->size <= group->size;
        for (size_t i = 0; within && i < search->words; i++)
            within = !(other->labels[i] & ~group->labels[i]);
        gain += within ? other->weight : 0;
    }
    return gain;
}

static void take(struct search *search, const struct group *group)
{
    bool any = false;
    for (size_t i = 0; i < search->words; i++) {
        for (uint64_t bits = group->labels[i] & ~search->taken[i]; bits; bits &= bits - 1) {
            uint32_t label = search->boundary[i * WORD_BITS + (size_t)__builtin_ctzll(bits)];
            search->steps->of_label[label] = (uint32_t)search->steps->count;
            any = true;
        }
        search->taken[i] |= group->labels[i];
    }
    search->steps->count += any;
}

static void take_all(struct search *search, const int64_t *weights)
{
    struct group *groups = arena_array(&search->arena, search->lost_count, sizeof *groups);
    size_t count = 0, first = search->steps->count;
    for (uint32_t node = 0; node < search->graph->node_count; node++)
        if (weights[node] > 0 && set_of(search, node))
            groups[count++] = (struct group){set_of(search, node), .weight = weights[node]};
    search->taken = arena_array(&search->arena, search->words, sizeof *search->taken);
    while ((count = regroup(search, groups, count))) {
        size_t batch = MAX(1, (search->steps->count - first) / STEPS_PER_EXTRA);
        size_t valued = batch == 1 ? MIN(count, VALUED_IN_FULL) : 0;
        SORT(groups, count, by_gain_per_label);
        for (size_t i = 0; i < valued; i++)
            groups[i].gain = full_gain(search, &groups[i], groups, count);
        SORT(groups, valued, by_gain_per_label);
        for (size_t i = 0; i < MIN(batch, count); i++)
            take(search, &groups[i]);
    }
}

void steps_extend(struct steps *steps, const struct digraph *graph, const int64_t *weights,
                  const bool *candidates)
{
    struct search search = {.graph = graph, .steps = steps};
    find_lost(&search, candidates);
    find_boundary(&search, candidates);
    fill_sets(&search);
    take_all(&search, weights);
    free(search.sets);
    arena_free(&search.arena);
}

/* A path lasts until the first step that breaks it, and a node as long as its best path. */
uint32_t *steps_of_nodes(const struct steps *steps, const struct digraph *graph)
{
    uint32_t *lost_at = memory_array(graph->node_count, sizeof *lost_at);
    lost_at[0] = NO_INDEX;
    bool changed = true;
    for (size_t pass = 0; changed; pass++) {
        changed = false;
        for (size_t i = 0; i < graph->arc_count; i++) {
            const struct arc *arc = arc_in_pass(graph, pass, i);
            uint32_t step = step_of_arc(steps, arc);
            step = MIN(step, MIN(lost_at[arc->from], lost_at[arc->also]));
            changed |= step > lost_at[arc->to];
            lost_at[arc->to] = MAX(step, lost_at[arc->to]);
        }
    }
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (!digraph_reaches(graph, node))
            lost_at[node] = NO_INDEX;
    return lost_at;
}

/* Lengauer and Tarjan's algorithm with path compression, in O(arcs log nodes) and with no
 * recursion. Apart from the result, nodes go by their depth-first number. */
#include "analysis/graph/digraph.h"

struct vertex {
    uint32_t parent, semi, dominator;
    uint32_t ancestor, best;         /* in the forest that is linked so far */
    uint32_t bucket, next_in_bucket; /* the vertices whose semidominator this is */
    uint32_t arcs_followed;
};

struct search {
    struct vertex *vertices;
    uint32_t *number_of; /* by node */
    uint32_t *path;
};

static void number_depth_first(const struct digraph *graph, struct search *search,
                               struct dominators *result)
{
    uint32_t current = NO_INDEX, node = 0;
    do {
        if (search->number_of[node] == NO_INDEX) {
            uint32_t number = search->number_of[node] = (uint32_t)result->count++;
            result->order[number] = node;
            search->vertices[number] = (struct vertex){.parent = current,
                                                       .semi = number,
                                                       .ancestor = NO_INDEX,
                                                       .best = number,
                                                       .bucket = NO_INDEX};
            current = number;
        }
        struct vertex *vertex = &search->vertices[current];
        struct indexes leaving = arcs_in_group(&graph->leaving, result->order[current]);
        if (vertex->arcs_followed < leaving.count)
            node = graph->arcs[leaving.items[vertex->arcs_followed++]].to;
        else
            current = vertex->parent;
    } while (current != NO_INDEX);
}

/* The vertex with the least semidominator on the forest's path up from `start`. */
static uint32_t evaluate(const struct search *search, uint32_t start)
{
    struct vertex *vertices = search->vertices;
    size_t length = 0;
    for (uint32_t v = start;
         vertices[v].ancestor != NO_INDEX && vertices[vertices[v].ancestor].ancestor != NO_INDEX;
         v = vertices[v].ancestor)
        search->path[length++] = v;
    while (length) {
        struct vertex *vertex = &vertices[search->path[--length]];
        const struct vertex *ancestor = &vertices[vertex->ancestor];
        if (vertices[ancestor->best].semi < vertices[vertex->best].semi)
            vertex->best = ancestor->best;
        vertex->ancestor = ancestor->ancestor;
    }
    return vertices[start].best;
}

static void link_vertex(const struct digraph *graph, const struct search *search, uint32_t number,
                        uint32_t node)
{
    struct vertex *vertices = search->vertices, *vertex = &vertices[number];
    struct indexes entering = arcs_in_group(&graph->entering, node);
    for (size_t i = 0; i < entering.count; i++) {
        uint32_t from = search->number_of[graph->arcs[entering.items[i]].from];
        uint32_t semi = from == NO_INDEX ? NO_INDEX : vertices[evaluate(search, from)].semi;
        if (semi < vertex->semi)
            vertex->semi = semi;
    }
    vertex->next_in_bucket = vertices[vertex->semi].bucket;
    vertices[vertex->semi].bucket = number;
    vertex->ancestor = vertex->parent;
    struct vertex *parent = &vertices[vertex->parent];
    for (uint32_t v = parent->bucket; v != NO_INDEX; v = vertices[v].next_in_bucket) {
        uint32_t best = evaluate(search, v);
        vertices[v].dominator = vertices[best].semi < vertices[v].semi ? best : vertex->parent;
    }
    parent->bucket = NO_INDEX;
}

struct dominators dominators_find(struct arena *arena, const struct digraph *graph)
{
    size_t size = graph->node_count;
    struct dominators result = {arena_array(arena, size, sizeof(uint32_t)),
                                arena_array(arena, size, sizeof(uint32_t)), 0};
    struct search search = {arena_array(arena, size, sizeof(struct vertex)),
                            arena_array(arena, size, sizeof(uint32_t)),
                            arena_array(arena, size, sizeof(uint32_t))};
    for (size_t node = 0; node < size; node++)
        result.nearest[node] = search.number_of[node] = NO_INDEX;
    number_depth_first(graph, &search, &result);
    for (size_t number = result.count; number-- > 1;)
        link_vertex(graph, &search, (uint32_t)number, result.order[number]);
    for (size_t number = 1; number < result.count; number++) {
        struct vertex *vertex = &search.vertices[number];
        if (vertex->dominator != vertex->semi)
            vertex->dominator = search.vertices[vertex->dominator].dominator;
        result.nearest[result.order[number]] = result.order[vertex->dominator];
    }
    return result;
}

#include "analysis/fix/flow.h"

#include <sys/param.h>

struct flow_vertex {
    int64_t room; /* towards the sink */
    uint32_t first_arc, reached_by;
    bool reached;
};

/* In pairs: arc ^ 1 runs the other way. */
struct flow_arc {
    int64_t room;
    uint32_t to, next;
};

uint32_t flow_add_vertex(struct flow *flow, int64_t price)
{
    APPEND(flow->vertices, flow->vertex_count,
           (struct flow_vertex){.room = price, .first_arc = NO_INDEX});
    return (uint32_t)flow->vertex_count - 1;
}

static void add_half(struct flow *flow, uint32_t from, uint32_t to, int64_t room)
{
    APPEND(flow->arcs, flow->arc_count,
           (struct flow_arc){room, to, flow->vertices[from].first_arc});
    flow->vertices[from].first_arc = (uint32_t)flow->arc_count - 1;
}

void flow_add_arc(struct flow *flow, uint32_t from, uint32_t to, int64_t price)
{
    add_half(flow, from, to, price);
    add_half(flow, to, from, 0);
}

/* Breadth first, over the arcs that have room. Returns how many vertices it put in `order`. */
static size_t search(struct flow *flow, uint32_t *order)
{
    for (size_t i = 0; i < flow->vertex_count; i++)
        flow->vertices[i].reached = i == 0;
    size_t count = 1;
    order[0] = 0;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t a = flow->vertices[order[i]].first_arc; a != NO_INDEX;
             a = flow->arcs[a].next) {
            struct flow_vertex *to = &flow->vertices[flow->arcs[a].to];
            if (flow->arcs[a].room && !to->reached) {
                to->reached = true;
                to->reached_by = a;
                order[count++] = flow->arcs[a].to;
            }
        }
    }
    return count;
}

static bool push_to(struct flow *flow, uint32_t end)
{
    struct flow_vertex *vertices = flow->vertices;
    int64_t amount = vertices[end].room;
    for (uint32_t v = end; v && amount; v = flow->arcs[vertices[v].reached_by ^ 1].to)
        amount = MIN(amount, flow->arcs[vertices[v].reached_by].room);
    for (uint32_t v = end; v && amount; v = flow->arcs[vertices[v].reached_by ^ 1].to) {
        flow->arcs[vertices[v].reached_by].room -= amount;
        flow->arcs[vertices[v].reached_by ^ 1].room += amount;
    }
    vertices[end].room -= amount;
    return amount > 0;
}

int64_t flow_solve(struct flow *flow)
{
    uint32_t *order = memory_array(flow->vertex_count, sizeof *order);
    for (bool pushed = true; pushed;) {
        pushed = false;
        size_t count = search(flow, order);
        for (size_t i = 1; i < count; i++)
            pushed |= push_to(flow, order[i]);
    }
    free(order);
    int64_t unpaid = 0;
    for (size_t i = 0; i < flow->vertex_count; i++)
        unpaid += flow->vertices[i].room;
    return unpaid;
}

bool flow_keeps(const struct flow *flow, uint32_t vertex)
{
    return flow->vertices[vertex].reached;
}

void flow_free(struct flow *flow)
{
    free(flow->vertices);
    free(flow->arcs);
}

/* Maximum flow by shortest augmenting paths. The searches run backwards from the targets and lay
 * the network as they go, so they touch only what leads there. */
#include "analysis/graph/cut.h"

#include <stdlib.h>

enum {
    UNLIMITED = INT32_MAX / 2,
    FEW_UNITS = 4
};

/* Pipes come in pairs, so number ^ 1 is the way back. They point from target to root. */
struct pipe {
    uint32_t to, next;
    int32_t capacity;
};

struct junction {
    uint32_t first_pipe;
    uint32_t arrived_by;
    uint32_t search; /* the latest to reach it */
    bool laid;       /* it has all its pipes towards the root */
};

struct cutter {
    const struct digraph *graph;
    const bool *removable;
    struct junction *junctions; /* the nodes, then two for each label */
    struct pipe *pipes;
    size_t pipe_count;
    uint32_t search;
    uint32_t *queue;
    size_t reached, work;
    uint32_t *cut;
};

static void add_pipe(struct cutter *cutter, uint32_t from, uint32_t to, int32_t capacity)
{
    struct junction *junctions = cutter->junctions;
    APPEND(cutter->pipes, cutter->pipe_count,
           (struct pipe){to, junctions[from].first_pipe, capacity});
    junctions[from].first_pipe = (uint32_t)cutter->pipe_count - 1;
    APPEND(cutter->pipes, cutter->pipe_count, (struct pipe){from, junctions[to].first_pipe, 0});
    junctions[to].first_pipe = (uint32_t)cutter->pipe_count - 1;
}

/* The label's exit is the next junction. */
static uint32_t entrance_of(const struct cutter *cutter, uint32_t label)
{
    return (uint32_t)cutter->graph->node_count + 2 * label;
}

static uint32_t removable_label(const struct arc *arc, const bool *removable)
{
    for (size_t i = COUNT_OF(arc->labels); i-- > 0;)
        if (arc->labels[i] != NO_INDEX && removable[arc->labels[i]])
            return arc->labels[i];
    return NO_INDEX;
}

static const struct junction untouched = {.first_pipe = NO_INDEX};

struct cutter *cutter_new(const struct digraph *graph, const bool *removable)
{
    size_t size = graph->node_count + 2 * graph->label_count;
    struct cutter *cutter = memory_array(1, sizeof *cutter);
    *cutter = (struct cutter){.graph = graph,
                              .removable = removable,
                              .junctions = memory_array(size, sizeof *cutter->junctions),
                              .queue = memory_array(size, sizeof *cutter->queue),
                              .cut = memory_array(graph->label_count, sizeof *cutter->cut)};
    for (size_t i = 0; i < size; i++)
        cutter->junctions[i] = untouched;
    return cutter;
}

static void reach(struct cutter *cutter, uint32_t index, uint32_t pipe)
{
    struct junction *junction = &cutter->junctions[index];
    if (junction->search != cutter->search) {
        junction->search = cutter->search;
        junction->arrived_by = pipe;
        cutter->queue[cutter->reached++] = index;
    }
}

static void lay_pipes(struct cutter *cutter, uint32_t node)
{
    struct indexes entering = arcs_in_group(&cutter->graph->entering, node);
    cutter->junctions[node].laid = true;
    for (size_t i = 0; i < entering.count; i++) {
        const struct arc *arc = &cutter->graph->arcs[entering.items[i]];
        uint32_t label = removable_label(arc, cutter->removable);
        if (label == NO_INDEX) {
            add_pipe(cutter, node, arc->from, UNLIMITED);
            continue;
        }
        uint32_t entrance = entrance_of(cutter, label), exit = entrance + 1;
        if (!cutter->junctions[entrance].laid)
            add_pipe(cutter, entrance, exit, 1);
        cutter->junctions[entrance].laid = true;
        add_pipe(cutter, node, entrance, UNLIMITED);
        add_pipe(cutter, exit, arc->from, UNLIMITED);
        if (cutter->junctions[exit].search == cutter->search)
            reach(cutter, arc->from, cutter->junctions[exit].first_pipe);
    }
}

/* A search that is not `thorough` stops at the root. None goes on through it. */
static bool reaches_root(struct cutter *cutter, struct indexes targets, bool thorough)
{
    const struct junction *root = cutter->junctions;
    cutter->search++;
    cutter->reached = 0;
    for (size_t i = 0; i < targets.count; i++)
        reach(cutter, targets.items[i], NO_INDEX);
    for (size_t i = 0; i < cutter->reached && (thorough || root->search != cutter->search); i++) {
        uint32_t index = cutter->queue[i];
        if (index == 0)
            continue;
        if (index < cutter->graph->node_count && !cutter->junctions[index].laid)
            lay_pipes(cutter, index);
        for (uint32_t pipe = cutter->junctions[index].first_pipe; pipe != NO_INDEX;
             pipe = cutter->pipes[pipe].next)
            if (cutter->pipes[pipe].capacity > 0)
                reach(cutter, cutter->pipes[pipe].to, pipe);
    }
    cutter->work += cutter->reached;
    return root->search == cutter->search;
}

static uint32_t source_of(const struct cutter *cutter, uint32_t pipe)
{
    return cutter->pipes[pipe ^ 1].to;
}

/* Sends a unit along the search's path that ends in `last`, and returns the room that it found. */
static int32_t augment(struct cutter *cutter, uint32_t last)
{
    int32_t room = UNLIMITED;
    for (uint32_t pipe = last; pipe != NO_INDEX && room;
         pipe = cutter->junctions[source_of(cutter, pipe)].arrived_by)
        room = cutter->pipes[pipe].capacity < room ? cutter->pipes[pipe].capacity : room;
    for (uint32_t pipe = last; pipe != NO_INDEX && room;
         pipe = cutter->junctions[source_of(cutter, pipe)].arrived_by) {
        cutter->pipes[pipe].capacity--;
        cutter->pipes[pipe ^ 1].capacity++;
    }
    return room;
}

/* False if the flow would exceed `most`. A search can yield a path for each pipe into the root. */
static bool saturate(struct cutter *cutter, struct indexes targets, size_t most)
{
    size_t flow = 0;
    while (reaches_root(cutter, targets, flow > FEW_UNITS)) {
        for (uint32_t back = cutter->junctions[0].first_pipe; back != NO_INDEX;
             back = cutter->pipes[back].next) {
            uint32_t source = cutter->pipes[back].to;
            if (source == 0 || cutter->junctions[source].search != cutter->search)
                continue;
            int32_t room = augment(cutter, back ^ 1);
            if (room > UNLIMITED / 2 || (room && ++flow > most))
                return false;
        }
    }
    return true;
}

struct indexes cutter_find(struct cutter *cutter, struct indexes targets, size_t most)
{
    bool possible = saturate(cutter, targets, most);
    struct indexes cut = {cutter->cut, 0};
    size_t node_count = cutter->graph->node_count;
    for (size_t i = 0; possible && i < cutter->reached; i++) {
        size_t index = cutter->queue[i];
        if (index >= node_count && (index - node_count) % 2 == 0 &&
            cutter->junctions[index + 1].search != cutter->search)
            cutter->cut[cut.count++] = (uint32_t)((index - node_count) / 2);
    }
    while (cutter->pipe_count)
        cutter->junctions[cutter->pipes[--cutter->pipe_count].to] = untouched;
    return cut;
}

size_t cutter_work(const struct cutter *cutter)
{
    return cutter->work;
}

void cutter_free(struct cutter *cutter)
{
    free(cutter->junctions);
    free(cutter->pipes);
    free(cutter->queue);
    free(cutter->cut);
    free(cutter);
}

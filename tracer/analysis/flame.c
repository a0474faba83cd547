#include "analysis/flame.h"

#include <stdlib.h>
#include <string.h>

static struct frame *frame_for(struct flame *flame, struct frame *parent, const char *name,
                               const struct module *module, enum phase phase)
{
    struct lookup_key key = {(uintptr_t)parent, (uintptr_t)name, (uintptr_t)module};
    struct frame *frame = lookup_get(&flame->by_path, key);
    if (!frame) {
        frame = arena_bytes(&flame->arena, sizeof *frame);
        *frame = (struct frame){.name = name,
                                .module = module,
                                .phase = phase,
                                .depth = parent ? parent->depth + 1 : 0,
                                .parent = parent};
        lookup_put(&flame->by_path, key, frame);
        ARENA_APPEND(&flame->arena, flame->frames, flame->count, frame);
    }
    return frame;
}

static int by_rising_time(const void *left, const void *right)
{
    const struct frame *a = *(struct frame *const *)left, *b = *(struct frame *const *)right;
    return a->time_ns != b->time_ns ? ORDER(a->time_ns, b->time_ns) : strcmp(b->name, a->name);
}

static int by_rising_memory(const void *left, const void *right)
{
    const struct frame *a = *(struct frame *const *)left, *b = *(struct frame *const *)right;
    return a->memory_kb != b->memory_kb ? ORDER(a->memory_kb, b->memory_kb)
                                        : by_rising_time(left, right);
}

static void link_children(struct flame *flame, int (*rising)(const void *, const void *))
{
    struct frame **sorted = memory_array(flame->count, sizeof *sorted);
    for (size_t i = 0; i < flame->count; i++) {
        sorted[i] = flame->frames[i];
        sorted[i]->first_child = NULL;
    }
    SORT(sorted, flame->count, rising);
    for (size_t i = 0; i < flame->count; i++) {
        struct frame *frame = sorted[i];
        if (frame->parent && (frame->time_ns || frame->memory_kb)) {
            frame->next_sibling = frame->parent->first_child;
            frame->parent->first_child = frame;
        }
    }
    free(sorted);
}

void flame_order_by_memory(struct flame *flame)
{
    link_children(flame, by_rising_memory);
}

static void add_up_and_link(struct flame *flame)
{
    for (size_t i = flame->count; i-- > 0;) {
        struct frame *frame = flame->frames[i];
        frame->time_ns += frame->self_ns;
        if (frame->parent) {
            frame->parent->time_ns += frame->time_ns;
            frame->parent->memory_kb += frame->memory_kb;
        }
    }
    link_children(flame, by_rising_time);
}

static struct frame *frame_of_span(struct flame *flame, const struct profile *profile,
                                   struct frame *parent, const struct span *span)
{
    if (span->category != CATEGORY_MODULE)
        return frame_for(flame, parent, span->name, NULL, PHASE_STARTUP);
    struct frame *frame =
        frame_for(flame, parent, span->name, profile_module_of(profile, span), PHASE_BODY);
    frame->memory_kb += module_own_share(span, KEY_MEMORY_KB);
    if (module_state_of(span) > frame->state)
        frame->state = module_state_of(span);
    return frame;
}

static void add_pause(struct flame *flame, struct frame *parent, enum phase phase, int64_t time_ns)
{
    if (time_ns)
        frame_for(flame, parent, phase_labels[phase], NULL, phase)->self_ns += time_ns;
}

static void add_track(struct flame *flame, struct frame *root, const struct profile *profile,
                      const struct track *track)
{
    size_t count;
    struct tree_node *nested = nesting_of(track, &count);
    struct frame **frames = memory_array(count, sizeof *frames);
    for (size_t i = 0; i < count; i++) {
        const struct tree_node *tree_node = &nested[i];
        frames[i] = tree_node->span
                        ? frame_of_span(flame, profile, frames[tree_node->parent], tree_node->span)
                        : root;
        frames[i]->self_ns += tree_node->self_ns;
        add_pause(flame, frames[i], PHASE_GC, tree_node->gc_ns);
        add_pause(flame, frames[i], PHASE_LOCK, tree_node->lock_ns);
    }
    free(frames);
    free(nested);
}

struct flame flame_of_nesting(const struct analysis *analysis)
{
    const struct profile *profile = &analysis->profile;
    struct flame flame = {0};
    struct frame *root = frame_for(&flame, NULL, "all imports", NULL, PHASE_MACHINERY);
    for (size_t i = 0; i < profile->process_count; i++)
        if (profile_counts(profile, profile->processes[i]))
            for (size_t j = 0; j < profile->processes[i]->track_count; j++)
                add_track(&flame, root, profile, profile->processes[i]->tracks[j]);
    add_up_and_link(&flame);
    return flame;
}

struct flame flame_of_retention(const struct analysis *analysis)
{
    const struct graph *graph = &analysis->graph;
    struct flame flame = {0};
    struct frame **frames = memory_array(graph->node_count, sizeof *frames);
    const struct node **waiting = memory_array(graph->node_count, sizeof *waiting);
    frames[0] = frame_for(&flame, NULL, "all imports, less collections and lock waits", NULL,
                          PHASE_MACHINERY);
    for (size_t i = 0; i < graph->node_count; i++) {
        /* A node may be numbered before the one that retains it. */
        size_t count = 0;
        for (const struct node *node = graph->nodes[i]; !frames[node->index];
             node = node->dominator)
            waiting[count++] = node;
        while (count--) {
            const struct node *node = waiting[count];
            frames[node->index] = frame_for(&flame, frames[node->dominator->index],
                                            node->module->name, node->module, PHASE_BODY);
            frames[node->index]->state = node->module->state;
        }
        frames[i]->self_ns += graph->nodes[i]->self.time_ns;
        frames[i]->memory_kb += graph->nodes[i]->self.memory_kb;
    }
    free(waiting);
    free(frames);
    add_up_and_link(&flame);
    return flame;
}

const struct frame *frame_next(const struct frame *frame)
{
    if (frame->first_child)
        return frame->first_child;
    while (frame && !frame->next_sibling)
        frame = frame->parent;
    return frame ? frame->next_sibling : NULL;
}

void flame_free(struct flame *flame)
{
    lookup_free(&flame->by_path);
    arena_free(&flame->arena);
}

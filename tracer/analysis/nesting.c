#include "analysis/flame.h"

static bool is_tree_node(const struct span *span)
{
    return span->category == CATEGORY_MODULE || span->category == CATEGORY_STARTUP;
}

struct tree_node *nesting_of(const struct track *track, size_t *count)
{
    struct tree_node *nested = NULL;
    size_t current = 0;
    *count = 0;
    APPEND(nested, *count, (struct tree_node){0});
    for (const struct span *span = track->first_span; span;) {
        if (is_tree_node(span)) {
            APPEND(nested, *count,
                   (struct tree_node){
                       .span = span, .parent = current, .depth = nested[current].depth + 1});
            current = *count - 1;
        }
        struct tree_node *tree_node = &nested[current];
        enum phase phase = phase_of(span);
        *(phase == PHASE_GC     ? &tree_node->gc_ns
          : phase == PHASE_LOCK ? &tree_node->lock_ns
                                : &tree_node->self_ns) += span_exclusive(span);
        const struct span *next = span->first_child;
        for (; !next && span; span = span->parent) {
            if (is_tree_node(span))
                current = nested[current].parent;
            next = span->next_sibling;
        }
        span = next;
    }
    return nested;
}

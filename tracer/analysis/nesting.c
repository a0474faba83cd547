#include "analysis/nesting.h"

static bool is_nest(const struct span *span)
{
    return span->category == CATEGORY_MODULE || span->category == CATEGORY_STARTUP;
}

struct nest *nesting_of(const struct track *track, size_t *count)
{
    struct nest *nests = NULL;
    size_t current = 0;
    *count = 0;
    APPEND(nests, *count, (struct nest){0});
    for (const struct span *span = track->first_span; span;) {
        if (is_nest(span)) {
            APPEND(
                nests, *count,
                (struct nest){.span = span, .parent = current, .depth = nests[current].depth + 1});
            current = *count - 1;
        }
        struct nest *nest = &nests[current];
        enum phase phase = phase_of(span);
        *(phase == PHASE_GC     ? &nest->gc_ns
          : phase == PHASE_LOCK ? &nest->lock_ns
                                : &nest->self_ns) += span_exclusive(span);
        const struct span *next = span->first_child;
        for (; !next && span; span = span->parent) {
            if (is_nest(span))
                current = nests[current].parent;
            next = span->next_sibling;
        }
        span = next;
    }
    return nests;
}

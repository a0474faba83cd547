#include "trace/read/core_waits.h"

#include <stdlib.h>
#include <sys/param.h>

#include "trace/recorded_body.h"

/* One of the spans among which a measured wait is divided. Times leave out its children. */
struct step {
    struct span *span;
    int64_t room_ns; /* time that may yet turn out to be waiting */
    int64_t queued_ns;
};

/* A measured span and all inside it, parents first. A nested module has been dealt with already:
 * it is listed without its inside, and has no room. */
struct steps {
    struct step *items;
    size_t count;
    int64_t known_ns; /* the waits whose place was measured */
};

static struct step step_of(struct span *span)
{
    struct step step = {span, .room_ns = span_own_elapsed(span)};
    /* With --lines, the waits of a body were measured statement by statement. */
    if (span->category == CATEGORY_LOADER && arg_flag(span->track->process->header, KEY_LINES) &&
        span_is_body(span)) {
        struct recorded_time measured = recorded_time_of(span);
        step.room_ns -= measured.time_ns;
        step.queued_ns = measured.queued_ns;
    }
    return step;
}

static void list_steps(struct steps *steps, struct span *root)
{
    for (struct span *span = root; span;) {
        bool nested = span != root && span->category == CATEGORY_MODULE;
        struct step step = nested ? (struct step){.span = span} : step_of(span);
        steps->known_ns += nested ? span->queued_ns : step.queued_ns;
        APPEND(steps->items, steps->count, step);
        span = (struct span *)span_next_within(root, span, !nested);
    }
}

static int64_t charge(struct step *step, int64_t wait_ns)
{
    wait_ns = MIN(wait_ns, step->room_ns);
    step->room_ns -= wait_ns;
    step->queued_ns += wait_ns;
    return wait_ns;
}

static int64_t fraction_of(int64_t amount, int64_t part, int64_t whole)
{
    return part >= whole ? amount : (int64_t)((double)amount * (double)part / (double)whole);
}

/* A lock wait is a sleep, and a collection has had its share. */
static int64_t room_for_estimate(const struct step *step)
{
    enum category category = step->span->category;
    return category == CATEGORY_LOCK || category == CATEGORY_GC ? 0 : step->room_ns;
}

/* A collection never sleeps, so it waited at the same rate as all the running around it. Gives
 * what is left of the wait. */
static int64_t charge_collections(struct steps *steps, const struct span *root, int64_t wait_ns)
{
    int64_t cpu_us = MIN(arg_number(root->args, KEY_CPU_US), span_elapsed(root) / 1000);
    int64_t queued_ns = steps->known_ns + wait_ns;
    for (struct step *step = steps->items; cpu_us > 0 && step < steps->items + steps->count; step++)
        if (step->span->category == CATEGORY_GC)
            wait_ns -= charge(step, MIN(wait_ns, fraction_of(step->room_ns, queued_ns,
                                                             queued_ns + 1000 * cpu_us)));
    return wait_ns;
}

/* Only the sum of the waits is known, so how they are divided is an estimate. */
static void divide(struct steps *steps, int64_t wait_ns)
{
    struct step *longest = steps->items, *end = steps->items + steps->count;
    int64_t room_ns = 0;
    for (struct step *step = steps->items; step < end; step++) {
        room_ns += room_for_estimate(step);
        longest = room_for_estimate(step) > room_for_estimate(longest) ? step : longest;
    }
    /* In a short module it is one long wait, in the only step that has room for it. */
    if (wait_ns <= longest->room_ns && wait_ns > 2 * (room_ns - longest->room_ns))
        wait_ns -= charge(longest, wait_ns);
    for (struct step *step = steps->items; wait_ns && step < end; step++) {
        int64_t own_room_ns = room_for_estimate(step);
        wait_ns -= charge(step, MIN(wait_ns, fraction_of(wait_ns, own_room_ns, room_ns)));
        room_ns -= own_room_ns;
    }
    for (struct step *step = steps->items; wait_ns && step < end; step++)
        wait_ns -= charge(step, wait_ns);
}

static void set_apart_in(struct span *root)
{
    struct steps *steps = &(struct steps){0};
    list_steps(steps, root);
    int64_t queued_us = MIN(arg_number(root->args, KEY_QUEUED_US), span_elapsed(root) / 1000);
    if (queued_us > steps->known_ns / 1000)
        divide(steps, charge_collections(steps, root, 1000 * queued_us - steps->known_ns));
    for (size_t i = steps->count; i-- > 0;) {
        struct span *span = steps->items[i].span;
        span->queued_ns += steps->items[i].queued_ns;
        if (span != root)
            span->parent->queued_ns += span->queued_ns;
    }
    free(steps->items);
}

void core_waits_set_apart(struct process *process)
{
    /* Backwards, so that a module comes before the one that imported it. */
    for (size_t i = process->span_count; i-- > 0;) {
        struct span *span = process->spans[i];
        bool is_measured = span->category == CATEGORY_MODULE || !span->parent;
        if (is_measured && (span->first_child || arg_find(span->args, KEY_QUEUED_US)))
            set_apart_in(span);
        if (!span->parent)
            process->queued_ns += span->queued_ns;
    }
}

#include "analysis/bodies/recorded.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

bool span_is_body(const struct span *span)
{
    return span->category == CATEGORY_LOADER && span->module &&
           strcmp(span->name, LOADER_BODY) == 0 &&
           !arg_is(span->module->args, KEY_KIND, KIND_BUILTIN) &&
           !arg_is(span->module->args, KEY_KIND, KIND_EXTENSION);
}

/* Gives what follows an item's three numbers, or NULL if it lacks them. */
static const char *read_numbers(const char *text, int64_t numbers[3])
{
    for (int i = 0; i < 3; i++) {
        if (!isdigit((unsigned char)*text))
            return NULL;
        char *end;
        numbers[i] = strtoll(text, &end, 10);
        text = end + (*end == ' ');
    }
    return numbers[0] > 0 && numbers[0] <= INT32_MAX && numbers[1] <= INT32_MAX ? text : NULL;
}

/* Whatever an item claims, it gets no more than is left of the span. */
static int64_t take_time(int64_t *left_ns, int64_t claimed_ns)
{
    int64_t time_ns = MIN(claimed_ns, *left_ns);
    *left_ns -= time_ns;
    return time_ns;
}

struct time_left {
    int64_t parts_ns, calls_ns;
};

static void read_lists(struct arena *arena, struct recorded_body *body, const struct args *args,
                       struct time_left *left)
{
    const struct string_list *parts = arg_list(args, KEY_LINES);
    const struct string_list *calls = arg_list(args, KEY_CALLEES);
    int64_t numbers[3];
    for (size_t i = 0; i < parts->count; i++) {
        const char *rest = read_numbers(parts->items[i], numbers);
        if (!rest || numbers[1] < numbers[0])
            continue;
        body->file = arg_text_or(args, KEY_FILE, "");
        ARENA_APPEND(arena, body->parts, body->part_count,
                     (struct recorded_part){numbers[0], numbers[1],
                                            take_time(&left->parts_ns, numbers[2]), *rest == '+'});
    }
    for (size_t i = 0; i < calls->count; i++) {
        const char *name = read_numbers(calls->items[i], numbers);
        if (name && *name)
            ARENA_APPEND(arena, body->calls, body->call_count,
                         (struct recorded_call){numbers[0], numbers[1],
                                                take_time(&left->calls_ns, numbers[2]), name});
    }
}

static int by_first_line(const void *left, const void *right)
{
    const struct recorded_part *a = left, *b = right;
    return ORDER(a->first, b->first);
}

size_t recorded_parts_join(struct recorded_part *parts, size_t count)
{
    size_t kept = 0;
    SORT(parts, count, by_first_line);
    for (size_t i = 0; i < count; i++) {
        if (!kept || parts[i].first > parts[kept - 1].last) {
            parts[kept++] = parts[i];
            continue;
        }
        struct recorded_part *joined = &parts[kept - 1];
        joined->last = MAX(joined->last, parts[i].last);
        joined->time_ns += parts[i].time_ns;
        joined->fast_loop |= parts[i].fast_loop;
    }
    return kept;
}

static int by_line(const void *left, const void *right)
{
    const struct recorded_call *a = left, *b = right;
    return a->line != b->line ? ORDER(a->line, b->line) : strcmp(a->name, b->name);
}

/* The parts and calls of one event, by where they end in the body's. */
struct batch {
    size_t part_end, call_end;
    int64_t time_ns, calls_ns, queued_ns;
};

static int64_t share_of(int64_t amount, int64_t part, int64_t whole)
{
    return whole > 0 ? MIN(amount, (int64_t)((double)amount * ((double)part / (double)whole))) : 0;
}

static struct batch read_batch(struct arena *arena, struct recorded_body *body,
                               const struct args *args, struct time_left *left, int64_t queued_ns)
{
    struct time_left before = *left;
    read_lists(arena, body, args, left);
    int64_t time_ns = before.parts_ns - left->parts_ns;
    return (struct batch){body->part_count, body->call_count, time_ns,
                          before.calls_ns - left->calls_ns, MAX(MIN(queued_ns, time_ns), 0)};
}

/* What the batches cannot account for falls evenly on the rest of the `own_ns`. */
static void take_out_waits(struct recorded_body *body, const struct batch *batches, size_t count,
                           int64_t queued_ns, int64_t own_ns)
{
    int64_t seen_ns = 0;
    for (size_t i = 0; i < count; i++)
        seen_ns += batches[i].queued_ns;
    int64_t placed_ns = MIN(seen_ns, queued_ns);
    size_t part = 0, call = 0;
    for (const struct batch *batch = batches; batch < batches + count; batch++) {
        int64_t kept_ns = batch->time_ns - share_of(batch->queued_ns, placed_ns, seen_ns);
        kept_ns -= share_of(kept_ns, queued_ns - placed_ns, own_ns - placed_ns);
        for (; part < batch->part_end; part++)
            body->parts[part].time_ns =
                share_of(body->parts[part].time_ns, kept_ns, batch->time_ns);
        /* Writing a batch is where a wait most often begins, and that is between calls. */
        for (; call < batch->call_end; call++)
            body->calls[call].time_ns =
                share_of(body->calls[call].time_ns, kept_ns, batch->calls_ns);
    }
}

/* The span ends a moment after its last statement was counted, and shares are rounded. */
static void add_up_to(struct recorded_body *body, int64_t time_ns)
{
    for (size_t i = 0; i < body->part_count; i++)
        body->parts[i].time_ns = take_time(&time_ns, body->parts[i].time_ns);
    if (body->complete)
        body->parts[body->part_count - 1].time_ns += time_ns;
}

static int64_t queued_in_modules(const struct span *root)
{
    int64_t queued_ns = 0;
    for (const struct span *span = root; span;
         span = span_next_within(root, span, span->category != CATEGORY_MODULE))
        if (span->category == CATEGORY_MODULE)
            queued_ns += 1000 * arg_number(span->args, KEY_QUEUED_US);
    return queued_ns;
}

struct recorded_body recorded_body_read(struct arena *arena, const struct span *body,
                                        int64_t queued_ns)
{
    struct recorded_body read = {0};
    struct batch *batches = NULL;
    size_t count = 0;
    int64_t own_ns = MAX(span_exclusive(body), 0), nested_ns = 0, unseen_ns = queued_ns;
    struct time_left left = {own_ns, own_ns};
    for (const struct span *child = body->first_child; child; child = child->next_sibling) {
        if (child->category != CATEGORY_LINES) {
            nested_ns += queued_in_modules(child);
            continue;
        }
        ARENA_APPEND(arena, batches, count,
                     read_batch(arena, &read, child->args, &left,
                                1000 * arg_number(child->args, KEY_QUEUED_US) - nested_ns));
        unseen_ns -= batches[count - 1].queued_ns;
        nested_ns = 0;
    }
    read.most_queued_ns = left.parts_ns + queued_ns - unseen_ns;
    size_t in_batches = read.part_count;
    ARENA_APPEND(arena, batches, count, read_batch(arena, &read, body->args, &left, unseen_ns));
    read.complete = read.part_count > in_batches;
    if (queued_ns)
        take_out_waits(&read, batches, count, queued_ns, own_ns);
    add_up_to(&read, MAX(own_ns - queued_ns, 0));
    read.part_count = recorded_parts_join(read.parts, read.part_count);
    SORT(read.calls, read.call_count, by_line);
    return read;
}

int64_t recorded_most_queued_ns(const struct span *module, int64_t phase_ns)
{
    struct arena arena = {0};
    for (const struct span *span = module->first_child; span;
         span = span_next_within(module, span, span->category == CATEGORY_LOADER))
        if (span_is_body(span) && arg_flag(span->track->process->header, KEY_LINES))
            phase_ns -= span_exclusive(span) - recorded_body_read(&arena, span, 0).most_queued_ns;
    arena_free(&arena);
    return MAX(phase_ns, 0);
}

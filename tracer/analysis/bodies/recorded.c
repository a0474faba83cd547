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

struct recorded_body recorded_body_read(struct arena *arena, const struct span *body)
{
    struct recorded_body read = {0};
    int64_t own_ns = MAX(span_exclusive(body), 0);
    struct time_left left = {own_ns, own_ns};
    for (const struct span *child = body->first_child; child; child = child->next_sibling)
        if (child->category == CATEGORY_LINES)
            read_lists(arena, &read, child->args, &left);
    size_t in_batches = read.part_count;
    read_lists(arena, &read, body->args, &left);
    read.complete = read.part_count > in_batches;
    /* The span ends a moment after its last statement was counted. */
    if (read.complete)
        read.parts[read.part_count - 1].time_ns += left.parts_ns;
    read.part_count = recorded_parts_join(read.parts, read.part_count);
    SORT(read.calls, read.call_count, by_line);
    return read;
}

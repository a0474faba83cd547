#include "trace/recorded_body.h"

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

/* `LINE NUMBER TIME[/QUEUED] REST` */
struct item {
    int64_t line, number, time_ns, queued_ns;
    const char *rest;
};

static bool read_number(const char **text, int64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    *number = strtoll(*text, &end, 10);
    *text = end + (*end == ' ');
    return true;
}

static bool read_item(const char *text, struct item *item)
{
    *item = (struct item){.rest = text};
    if (!read_number(&item->rest, &item->line) || !read_number(&item->rest, &item->number) ||
        !read_number(&item->rest, &item->time_ns))
        return false;
    if (*item->rest == '/') {
        item->rest++;
        if (!read_number(&item->rest, &item->queued_ns))
            return false;
    }
    return item->line > 0 && item->line <= INT32_MAX && item->number <= INT32_MAX;
}

struct reading {
    int64_t own_ns;
    struct recorded_time calls;
};

/* Whatever an item claims, it gets no more than is left of the span. */
static int64_t take_time(const struct reading *reading, struct recorded_time *taken,
                         const struct item *item)
{
    int64_t time_ns = MIN(item->time_ns, reading->own_ns - taken->time_ns);
    int64_t queued_ns = MIN(item->queued_ns, time_ns);
    taken->time_ns += time_ns;
    taken->queued_ns += queued_ns;
    return time_ns - queued_ns;
}

static void read_lists(struct arena *arena, struct recorded_body *body, const struct args *args,
                       struct reading *reading)
{
    const struct string_list *parts = arg_list(args, KEY_LINES);
    const struct string_list *calls = arg_list(args, KEY_CALLEES);
    struct item item;
    for (size_t i = 0; i < parts->count; i++) {
        if (!read_item(parts->items[i], &item) || item.number < item.line)
            continue;
        body->file = arg_text_or(args, KEY_FILE, "");
        int64_t time_ns = take_time(reading, &body->total, &item);
        ARENA_APPEND(arena, body->parts, body->part_count,
                     (struct recorded_part){item.line, item.number, time_ns, *item.rest == '+'});
    }
    for (size_t i = 0; i < calls->count; i++) {
        if (!read_item(calls->items[i], &item) || !*item.rest)
            continue;
        int64_t time_ns = take_time(reading, &reading->calls, &item);
        ARENA_APPEND(arena, body->calls, body->call_count,
                     (struct recorded_call){item.line, item.number, time_ns, item.rest});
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
    struct reading reading = {.own_ns = MAX(span_own_elapsed(body), 0)};
    for (const struct span *child = body->first_child; child; child = child->next_sibling)
        if (child->category == CATEGORY_LINES)
            read_lists(arena, &read, child->args, &reading);
    size_t in_batches = read.part_count;
    read_lists(arena, &read, body->args, &reading);
    read.complete = read.part_count > in_batches;
    /* The span ends a moment after its last statement was counted. */
    if (read.complete) {
        read.parts[read.part_count - 1].time_ns += reading.own_ns - read.total.time_ns;
        read.total.time_ns = reading.own_ns;
    }
    read.part_count = recorded_parts_join(read.parts, read.part_count);
    SORT(read.calls, read.call_count, by_line);
    return read;
}

struct recorded_time recorded_time_of(const struct span *body)
{
    struct arena arena = {0};
    struct recorded_time total = recorded_body_read(&arena, body).total;
    arena_free(&arena);
    return total;
}

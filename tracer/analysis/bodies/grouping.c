/* Running shows that a call of several lines is one statement, but not that an `if` or a `try` is.
 * The source does, and gives each statement its text. */
#include <string.h>
#include <sys/param.h>

#include "analysis/bodies/outline.h"
#include "analysis/bodies/parts.h"
#include "base/words.h"

enum {
    MOST_LINE_CHARACTERS = 100,
    SLACK_NS = 2000000 /* the header has whole milliseconds */
};

/* NULL for code that is not from a Python file. */
static const char *source_path(struct arena *arena, const struct body *body)
{
    const struct args *header = body->span->track->process->header;
    const char *frozen = text_after(body->file, "<frozen "), *suffix = strrchr(body->file, '.');
    if (frozen && arg_text(header, KEY_STDLIB)) {
        char *name = text_before(arena, frozen, ">");
        for (char *dot = name; (dot = strchr(dot, '.'));)
            *dot = '/';
        return arena_printf(arena, "%s/%s.py", arg_text(header, KEY_STDLIB), name);
    }
    return suffix && TEXT_IS_ONE_OF(suffix, ".py", ".pyw")
               ? path_from(arena, arg_text_or(header, KEY_CWD, "/"), body->file)
               : NULL;
}

static bool modified_since(const struct span *span, double modified)
{
    const struct process *process = span->track->process;
    const struct arg *start = arg_find(process->header, KEY_START_TIME);
    return start && start->type == ARG_NUMBER &&
           modified > start->number + (double)(span->start_ns - process->start_ns + SLACK_NS) / 1e9;
}

/* The extent of each part, or NULL if one is not within a statement: then the source is not what
 * ran. */
static const struct extent **match_parts(struct arena *arena, const struct body *body,
                                         const struct string_list *source)
{
    static const struct extent empty = {1, 1, 0};
    size_t count, at = 0;
    const struct extent *extents = outline_of(arena, source, &count);
    if (!count) {
        extents = &empty;
        count = 1;
    }
    const struct extent **matched = arena_array(arena, body->part_count, sizeof *matched);
    for (size_t i = 0; i < body->part_count; i++) {
        while (at < count && extents[at].last < body->parts[i].first)
            at++;
        /* Some versions put a module's first instructions on line 1, whatever is there. */
        if (at == count || extents[at].last < body->parts[i].last ||
            (extents[at].first > body->parts[i].first && body->parts[i].first > 1))
            return NULL;
        matched[i] = &extents[at];
    }
    return matched;
}

static const char *line_text(struct arena *arena, const char *text)
{
    return words_shortened(arena, text + strspn(text, " \t\f"), MOST_LINE_CHARACTERS);
}

/* A first line such as `try:` or `@dataclass` says little, so a second goes with it. */
static const char *statement_text(struct arena *arena, const struct string_list *source,
                                  const struct extent *extent, int64_t slowest_line)
{
    int64_t last = MAX(extent->first, extent->decorated ? extent->decorated : slowest_line);
    struct arena scratch = {0};
    const struct string_list *shapes =
        outline_shapes(&scratch, source, (size_t)extent->first, (size_t)last);
    const char *first = line_text(arena, shapes->items[0]);
    const char *second =
        shapes->count > 1 ? line_text(arena, shapes->items[shapes->count - 1]) : NULL;
    arena_free(&scratch);
    if (second)
        return arena_printf(arena, "%s ... %s", first, second);
    if (*first && strchr("([{,\\", first[strlen(first) - 1]) && extent->last > extent->first)
        return arena_printf(arena, "%s ...", first);
    return *first ? first : NULL;
}

/* Makes one line of the parts, from `start` on, that are in the same statement. Returns the index
 * of the first part after them. */
static size_t add_line(struct arena *arena, struct body *body, size_t start,
                       const struct extent **extents, const struct string_list *source)
{
    const struct extent *extent = extents ? extents[start] : NULL;
    const struct recorded_part *slowest = &body->parts[start];
    struct body_line *line = arena_bytes(arena, sizeof *line);
    *line = (struct body_line){.body = body,
                               .line = extent ? extent->first : slowest->first,
                               .last_line = extent ? extent->last : slowest->last};
    size_t end = start;
    do {
        const struct recorded_part *part = &body->parts[end];
        line->self_ns += part->time_ns;
        line->fast_loop |= part->fast_loop;
        slowest = part->time_ns > slowest->time_ns ? part : slowest;
        body->identities[end].line = line;
    } while (++end < body->part_count && extent && extents[end] == extent);
    if (extent && line->self_ns >= LEAST_SHOWN_LINE_NS)
        line->source = statement_text(arena, source, extent,
                                      slowest->time_ns >= LEAST_SHOWN_LINE_NS ? slowest->first : 0);
    if (extent && line->source) {
        const char *whole = source->items[extent->first - 1];
        line->source_hash = hash_of_text(whole, strlen(whole));
    }
    ARENA_APPEND(arena, body->lines, body->line_count, line);
    return end;
}

enum source_state body_group_parts(struct arena *arena, struct body *body, text_reader *read)
{
    struct arena scratch = {0};
    double modified;
    const char *path = source_path(&scratch, body);
    const struct string_list *source = path && read ? read(&scratch, path, &modified) : NULL;
    const struct extent **extents = source && !modified_since(body->span, modified)
                                        ? match_parts(&scratch, body, source)
                                        : NULL;
    body->identities = arena_array(arena, body->part_count, sizeof *body->identities);
    for (size_t next = 0; next < body->part_count;)
        next = add_line(arena, body, next, extents, source);
    enum source_state state = extents ? SOURCE_READ : source ? SOURCE_CHANGED : SOURCE_ABSENT;
    arena_free(&scratch);
    return state;
}

static int by_holding_line(const void *key, const void *item)
{
    const struct recorded_part *part = item;
    int64_t line = *(const int64_t *)key;
    return line < part->first ? -1 : line > part->last;
}

struct part_identity *body_part_at(const struct body *body, int64_t line)
{
    const struct recorded_part *part =
        bsearch(&line, body->parts, body->part_count, sizeof *part, by_holding_line);
    return part ? &body->identities[part - body->parts] : NULL;
}

#include "trace/read/rows.h"

#include <string.h>

#include "trace/read/import_names.h"
#include "trace/rows.h"

/* As for an event's ts, so that a time plus a duration fits in 63 bits. */
#define LATEST_NS INT64_C(4000000000000000000)

enum {
    MOST_DIGITS = 18,
    MOST_COLUMNS = 3
};

/* The rows that have a name and then only texts. */
static const struct layout {
    enum category category;
    unsigned count;
    enum key keys[MOST_COLUMNS];
    bool is_split; /* a text takes two columns */
} layouts[ROW_KINDS] = {
    [ROW_FINDER] = {CATEGORY_FINDER, 3, .keys = {KEY_ROLE, KEY_MODULE, KEY_ENTRY}},
    [ROW_LOADER_CALL] = {CATEGORY_LOADER, 2, .keys = {KEY_MODULE, KEY_LOADER}},
    [ROW_LOADER_STEP] = {CATEGORY_LOADER, 1, .keys = {KEY_PATH}},
    [ROW_STEP_IN_FOLDER] = {CATEGORY_LOADER, 1, {KEY_PATH}, .is_split = true},
};

/* Once there is a `problem`, every step of the parser does nothing. */
struct parser {
    struct rows_reader *reader;
    struct builder *builder;
    struct track *track;
    const char *at, *end;
    const char *problem;
    const char *importer, *file, *via; /* of the list's latest import */
    bool has_import;
};

static const char *fail(struct parser *parser, const char *problem)
{
    parser->problem = parser->problem ?: problem;
    parser->at = parser->end = "";
    return NULL;
}

static const char *malformed(struct parser *parser)
{
    return fail(parser, "a row is malformed");
}

static bool take(struct parser *parser, char expected)
{
    bool found = *parser->at == expected;
    parser->at += found;
    return found;
}

static void expect(struct parser *parser, char expected)
{
    if (!take(parser, expected))
        malformed(parser);
}

static int64_t read_natural(struct parser *parser)
{
    const char *start = parser->at, *at = start;
    int64_t value = 0;
    for (; *at >= '0' && *at <= '9' && at - start < MOST_DIGITS; at++)
        value = value * 10 + (*at - '0');
    parser->at = at;
    if (at == start)
        malformed(parser);
    return value;
}

static int64_t number_column(struct parser *parser)
{
    expect(parser, ',');
    return read_natural(parser);
}

static const char *read_string(struct parser *parser)
{
    const char *start = parser->at;
    if (*start != '"')
        return malformed(parser);
    size_t length = strcspn(start + 1, "\"\\\n");
    if (start[1 + length] == '"') {
        parser->at += length + 2;
        return strings_intern(&parser->builder->trace->strings, start + 1, length);
    }
    const char *text = start < parser->end
                           ? cJSON_GetStringValue(cJSON_ParseWithLengthOpts(
                                 start, (size_t)(parser->end - start), &parser->at, false))
                           : NULL;
    return text ? builder_intern(parser->builder, text) : malformed(parser);
}

static struct lookup_key name_key(const struct parser *parser, int64_t number)
{
    return (struct lookup_key){(uintptr_t)parser->track->process, (uintptr_t)number, 0};
}

/* A string, a string with the number that it has from now on, such a number, or 0 for none. */
static const char *read_text(struct parser *parser)
{
    if (*parser->at == '"')
        return read_string(parser);
    bool is_new = take(parser, '[');
    int64_t number = read_natural(parser);
    if (!is_new)
        return !number ? NULL
                       : lookup_get(&parser->reader->names, name_key(parser, number))
                             ?: fail(parser, "a row uses a name that no earlier row gives");
    expect(parser, ',');
    const char *text = read_string(parser);
    expect(parser, ']');
    if (text)
        lookup_put(&parser->reader->names, name_key(parser, number), (void *)text);
    return text;
}

static const char *text_column(struct parser *parser)
{
    expect(parser, ',');
    return read_text(parser);
}

static const char *joined_columns(struct parser *parser)
{
    const char *start = text_column(parser);
    const char *rest = text_column(parser);
    if (!start || !rest)
        return malformed(parser);
    char *whole = arena_bytes(parser->reader->scratch, strlen(start) + strlen(rest) + 1);
    stpcpy(stpcpy(whole, start), rest);
    return builder_intern(parser->builder, whole);
}

static void set_text(struct parser *parser, enum key key, const char *text)
{
    if (text)
        builder_set(parser->builder, (struct arg){key, ARG_TEXT, .text = text});
}

static void set_fromlist(struct parser *parser)
{
    const char **items = NULL;
    size_t count = 0;
    for (bool more = *parser->at != ']'; more; more = take(parser, ','))
        ARENA_APPEND(parser->reader->scratch, items, count, read_string(parser));
    expect(parser, ']');
    struct string_list *list =
        arena_bytes(&parser->builder->trace->arena, sizeof *list + count * sizeof *items);
    for (list->count = 0; list->count < count; list->count++)
        list->items[list->count] = items[list->count];
    builder_set(parser->builder, (struct arg){KEY_FROMLIST, ARG_LIST, .list = list});
}

static const char *end_of_object(const char *at, const char *end)
{
    bool in_string = false;
    for (int depth = 0; at < end; at++) {
        if (*at == '"')
            in_string = !in_string;
        else if (in_string)
            at += *at == '\\';
        else if ((depth += (*at == '{') - (*at == '}')) == 0)
            return at + 1;
    }
    return NULL;
}

/* Sets the args with which a row may end. */
static void finish_row(struct parser *parser)
{
    if (take(parser, ',')) {
        const char *start = parser->at;
        const char *end = *start == '{' ? end_of_object(start, parser->end) : NULL;
        if (end && args_add_text(parser->reader->args, start, (size_t)(end - start)))
            parser->at = end;
        else
            malformed(parser);
    }
    expect(parser, ']');
}

static void read_relative_columns(struct parser *parser, struct logged_import *import)
{
    expect(parser, ',');
    import->level = take(parser, '-') ? -read_natural(parser) : read_natural(parser);
    expect(parser, ',');
    import->package_is_bad = strncmp(parser->at, "false", strlen("false")) == 0;
    if (import->package_is_bad)
        parser->at += strlen("false");
    else
        import->package = read_text(parser);
    import->source = text_column(parser);
    import->absolute = text_column(parser);
}

static void begin_import(struct parser *parser, enum row_kind kind, int64_t time_ns, bool is_whole)
{
    struct builder *builder = parser->builder;
    struct logged_import import = {.name = text_column(parser)};
    bool has_site = kind == ROW_IMPORT || kind == ROW_RELATIVE_IMPORT;
    if (has_site) {
        parser->importer = text_column(parser);
        parser->file = text_column(parser);
    } else if (!parser->has_import) {
        fail(parser, "a row continues from an import that its list lacks");
    }
    int64_t line = number_column(parser);
    if (has_site)
        parser->via = text_column(parser);
    parser->has_import = true;
    set_text(parser, KEY_IMPORTER, parser->importer);
    set_text(parser, KEY_FILE, parser->file);
    if (line)
        builder_set(builder, (struct arg){KEY_LINE, ARG_NUMBER, .number = (double)line});
    set_text(parser, KEY_VIA, parser->via);
    if (kind == ROW_RELATIVE_IMPORT || kind == ROW_NEXT_RELATIVE_IMPORT)
        read_relative_columns(parser, &import);
    if (parser->at[0] == ',' && parser->at[1] == '[') {
        parser->at += 2;
        set_fromlist(parser);
    }
    if (is_whole)
        builder_text(builder, KEY_RESULT, RESULT_HIT);
    finish_row(parser);
    if (!parser->problem)
        import_begin(builder, parser->track, &import, time_ns, parser->reader->scratch);
}

static void set_not_found(struct builder *builder)
{
    builder_set(builder, (struct arg){KEY_FOUND, ARG_FLAG, .flag = false});
}

static void begin_call(struct parser *parser, const struct layout *layout, int64_t time_ns,
                       bool is_whole)
{
    const char *name = text_column(parser);
    for (size_t i = 0; i < layout->count; i++)
        set_text(parser, layout->keys[i],
                 layout->is_split ? joined_columns(parser) : text_column(parser));
    if (is_whole && layout->category == CATEGORY_FINDER)
        set_not_found(parser->builder);
    finish_row(parser);
    if (!parser->problem)
        builder_begin(parser->builder, parser->track, layout->category, name ?: "", time_ns);
}

static void end_open_span(struct parser *parser, int64_t time_ns)
{
    struct span *span = parser->track->open;
    builder_end(parser->builder, parser->track, time_ns);
    import_settle(parser->builder, span);
}

static void end_span(struct parser *parser, int64_t time_ns)
{
    const struct span *span = parser->track->open;
    enum category category = span ? span->category : CATEGORY_COUNT;
    if (category == CATEGORY_FINDER)
        set_not_found(parser->builder);
    finish_row(parser);
    if (parser->problem)
        return;
    if (category == CATEGORY_IMPORT || category == CATEGORY_FINDER || category == CATEGORY_LOADER)
        end_open_span(parser, time_ns);
    else
        parser->track->process->unmatched_ends++;
}

/* Gives the row's time, from which the next one's counts. */
static int64_t read_row(struct parser *parser, int64_t time_ns)
{
    expect(parser, '[');
    int64_t kind = read_natural(parser);
    time_ns += number_column(parser);
    if (time_ns > LATEST_NS)
        fail(parser, "a row's time is out of range");
    if (kind >= ROW_KINDS)
        fail(parser, "a row is of no known kind");
    if (parser->problem)
        return 0;
    if (kind == ROW_END) {
        end_span(parser, time_ns);
        return time_ns;
    }
    int64_t duration_ns = number_column(parser);
    if (layouts[kind].count)
        begin_call(parser, &layouts[kind], time_ns, duration_ns);
    else
        begin_import(parser, kind, time_ns, duration_ns);
    if (duration_ns && !parser->problem)
        end_open_span(parser, time_ns + duration_ns);
    return time_ns;
}

bool rows_are_plain(const char *args, size_t length)
{
    return strncmp(args, ROWS_START, strlen(ROWS_START)) == 0 &&
           strncmp(args + length - strlen("]]}"), "]]}", strlen("]]}")) == 0;
}

const char *rows_read(struct rows_reader *reader, struct track *track, int64_t time_ns,
                      const char *list, const char *end)
{
    if (time_ns < 0)
        return "the ts of some rows is missing, negative or out of range";
    struct parser parser = {reader, reader->args->builder, track, list, .end = end};
    expect(&parser, '[');
    for (bool more = *parser.at != ']'; more; more = take(&parser, ',')) {
        time_ns = read_row(&parser, time_ns);
        builder_share_args(parser.builder, NULL);
    }
    expect(&parser, ']');
    if (parser.at != parser.end)
        malformed(&parser);
    return parser.problem ?: parser.builder->problem;
}

void rows_reader_free(struct rows_reader *reader)
{
    lookup_free(&reader->names);
}

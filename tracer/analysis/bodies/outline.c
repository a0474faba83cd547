#include "analysis/bodies/outline.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_NESTING = 400 /* Python allows 200 brackets and 150 f-strings */
};

enum context_kind {
    IN_BRACKETS,
    IN_STRING,
    IN_FIELD, /* of an f-string, where code may hold more strings with the same quotes */
    IN_FORMAT /* of a field, after its colon */
};

struct context {
    enum context_kind kind;
    char quote;
    bool triple, has_fields;
};

struct scanner {
    struct context open[MOST_NESTING];
    size_t depth;
    bool continued; /* the line ended in a backslash */
};

static void enter(struct scanner *scanner, struct context context)
{
    if (scanner->depth < MOST_NESTING)
        scanner->open[scanner->depth++] = context;
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

static bool is_triple(const char *at)
{
    return at[1] == *at && at[2] == *at;
}

/* Whether the word before a quote is the prefix of an f-string or a t-string. */
static bool opens_fields(const char *line, const char *quote)
{
    const char *word = quote;
    while (word > line && is_word_byte(word[-1]))
        word--;
    return word + strspn(word, "fFtTrR") == quote && word + strspn(word, "rR") != quote;
}

/* The next two functions consume at least one byte, and return where to go on. */

static const char *scan_text(struct scanner *scanner, const char *at)
{
    struct context inside = scanner->open[scanner->depth - 1];
    bool in_format = inside.kind == IN_FORMAT;
    if (*at == '\\')
        return at + (at[1] && at[1] != '{' && at[1] != '}' ? 2 : 1);
    if (*at == '{' && inside.has_fields) {
        if (at[1] == '{' && !in_format)
            return at + 2;
        inside.kind = IN_FIELD;
        enter(scanner, inside);
    } else if (*at == '}' && in_format) {
        scanner->depth--;
    } else if (*at == inside.quote && !in_format && (!inside.triple || is_triple(at))) {
        scanner->depth--;
        return at + (inside.triple ? 3 : 1);
    }
    return at + 1;
}

static const char *scan_code(struct scanner *scanner, const char *line, const char *at)
{
    if (*at == '#')
        return at + strlen(at);
    if (*at == '"' || *at == '\'') {
        enter(scanner, (struct context){IN_STRING, *at, is_triple(at), opens_fields(line, at)});
        return at + (is_triple(at) ? 3 : 1);
    }
    if (strchr("([{", *at))
        enter(scanner, (struct context){.kind = IN_BRACKETS});
    else if (strchr(")]}", *at) && scanner->depth)
        scanner->depth--;
    else if (*at == ':' && scanner->depth && scanner->open[scanner->depth - 1].kind == IN_FIELD)
        scanner->open[scanner->depth - 1].kind = IN_FORMAT;
    scanner->continued = *at == '\\' && !at[1];
    return at + 1;
}

static const char *scan_step(struct scanner *scanner, const char *line, const char *at)
{
    enum context_kind kind = scanner->depth ? scanner->open[scanner->depth - 1].kind : IN_BRACKETS;
    return kind == IN_STRING || kind == IN_FORMAT ? scan_text(scanner, at)
                                                  : scan_code(scanner, line, at);
}

static void scan_line(struct scanner *scanner, const char *line)
{
    scanner->continued = false;
    for (const char *at = line; *(at += strcspn(at, "\"'#\\:()[]{}"));)
        at = scan_step(scanner, line, at);
}

static bool is_further_clause(const char *line)
{
    static const char *const words[] = {"elif", "else", "except", "finally"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strncmp(line, words[i], strlen(words[i])) == 0 && !is_word_byte(line[strlen(words[i])]))
            return true;
    return false;
}

struct extent *outline_of(struct arena *arena, const struct string_list *source, size_t *count)
{
    struct scanner scanner = {0};
    struct extent *extents = NULL;
    bool after_decorator = false;
    *count = 0;
    for (size_t i = 0; i < source->count; i++) {
        const char *line = source->items[i], *code = line + strspn(line, " \t\f");
        int64_t number = (int64_t)i + 1;
        bool is_new = !scanner.depth && !scanner.continued;
        if (is_new && (!*code || *code == '#'))
            continue;
        if (is_new && (code == line || code[-1] == '\f') && !is_further_clause(code)) {
            if (after_decorator)
                extents[*count - 1].decorated = number;
            else
                ARENA_APPEND(arena, extents, *count, (struct extent){.first = number});
            after_decorator = *code == '@';
        }
        if (*count)
            extents[*count - 1].last = number;
        scan_line(&scanner, line);
    }
    return extents;
}

/* The fields of an f-string count as part of it. */
static bool is_in_literal(const struct scanner *scanner)
{
    for (size_t i = 0; i < scanner->depth; i++)
        if (scanner->open[i].kind == IN_STRING)
            return true;
    return false;
}

static const char *shape_of(struct arena *arena, struct scanner *scanner, const char *line)
{
    static const char ellipsis[] = "…";
    char *shape = arena_bytes(arena, strlen(line) * strlen(ellipsis) + 1), *end = shape;
    bool inside = is_in_literal(scanner), blanking = false;
    for (const char *at = line, *next; *at && (inside || *at != '#'); at = next) {
        bool was_inside = inside, was_blanking = blanking;
        next = scan_step(scanner, line, at);
        inside = is_in_literal(scanner);
        blanking = was_inside && inside;
        if (!blanking)
            end = mempcpy(end, at, (size_t)(next - at));
        else if (!was_blanking)
            end = stpcpy(end, ellipsis);
    }
    while (end > shape && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return shape;
}

const struct string_list *outline_shapes(struct arena *arena, const struct string_list *source,
                                         size_t first, size_t last)
{
    struct scanner scanner = {0};
    struct string_list *shapes =
        arena_bytes(arena, sizeof *shapes + (last + 1 - first) * sizeof *shapes->items);
    shapes->count = last + 1 - first;
    for (size_t number = first; number <= last; number++)
        shapes->items[number - first] =
            number <= source->count ? shape_of(arena, &scanner, source->items[number - 1]) : "";
    return shapes;
}

#include "analysis/doctor/syntax.h"

#include <string.h>

#include "analysis/doctor/helper.h"

static size_t line_in(const cJSON *object, const char *key)
{
    return (size_t)reply_number(object, key);
}

static struct line_set lines_in(struct doctor *doctor, const cJSON *object, const char *key)
{
    struct line_set set = {0};
    const cJSON *line;
    cJSON_ArrayForEach(line, cJSON_GetObjectItem(object, key))
        ARENA_APPEND(doctor->arena, set.items, set.count, (size_t)line->valueint);
    return set;
}

static struct syntax_block read_block(struct doctor *doctor, const cJSON *reply)
{
    static const char *const kinds[] = {[BLOCK_FUNCTION] = "function",
                                        [BLOCK_TRY] = "try",
                                        [BLOCK_SUPPRESS] = "suppress",
                                        [BLOCK_LOCK] = "lock"};
    const char *name = reply_text(doctor, reply, "kind");
    enum block_kind kind = BLOCK_FUNCTION;
    while (kind < BLOCK_WITH && strcmp(kinds[kind], name) != 0)
        kind++;
    return (struct syntax_block){.kind = kind,
                                 .line = line_in(reply, "line"),
                                 .first = line_in(reply, "first"),
                                 .last = line_in(reply, "last"),
                                 .handler_first = line_in(reply, "handler_first"),
                                 .handler_last = line_in(reply, "handler_last"),
                                 .calls = reply_texts(doctor, reply, "calls"),
                                 .raise_lines = lines_in(doctor, reply, "raise_lines"),
                                 .after_loop_lines = lines_in(doctor, reply, "after_loop_lines"),
                                 .never_goes_on = reply_flag(reply, "never_goes_on"),
                                 .exits = reply_flag(reply, "exits"),
                                 .returns = reply_number(reply, "returns")};
}

static struct syntax *read_syntax(struct doctor *doctor, const cJSON *reply)
{
    struct syntax *syntax = arena_array(doctor->arena, 1, sizeof *syntax);
    syntax->is_parsed = cJSON_IsObject(reply);
    syntax->is_empty = reply_flag(reply, "is_empty");
    const cJSON *item;
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(reply, "bindings"))
    {
        struct syntax_binding binding = {reply_text(doctor, item, "name"), line_in(item, "line"),
                                         reply_flag(item, "is_top"), reply_flag(item, "is_import")};
        ARENA_APPEND(doctor->arena, syntax->bindings, syntax->binding_count, binding);
    }
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(reply, "imports"))
    {
        struct syntax_import import = {reply_text(doctor, item, "module"),
                                       reply_text(doctor, item, "text"), line_in(item, "line"),
                                       reply_flag(item, "is_top")};
        ARENA_APPEND(doctor->arena, syntax->imports, syntax->import_count, import);
    }
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(reply, "blocks"))
    {
        struct syntax_block block = read_block(doctor, item);
        ARENA_APPEND(doctor->arena, syntax->blocks, syntax->block_count, block);
    }
    return syntax;
}

/* The text and not the path, so that the answer is about the lines that findings quote. */
static cJSON *text_of(const struct string_list *lines)
{
    size_t size = 1;
    for (size_t i = 0; i < lines->count; i++)
        size += strlen(lines->items[i]) + 1;
    char *text = memory_array(size, 1), *end = text;
    for (size_t i = 0; i < lines->count; i++)
        end = stpcpy(stpcpy(end, lines->items[i]), "\n");
    cJSON *string = cJSON_CreateString(text);
    free(text);
    return string;
}

bool syntax_expect(struct doctor *doctor, const struct string_list *lines)
{
    if (!lines || lookup_get(&doctor->syntaxes, lookup_key_of(lines)))
        return false;
    for (size_t i = 0; i < doctor->unparsed_count; i++)
        if (doctor->unparsed[i] == lines)
            return false;
    ARENA_APPEND(doctor->arena, doctor->unparsed, doctor->unparsed_count, lines);
    return true;
}

static void parse_expected(struct doctor *doctor)
{
    cJSON *request = helper_request("outline");
    cJSON *sources = cJSON_AddArrayToObject(request, "sources");
    for (size_t i = 0; i < doctor->unparsed_count; i++)
        cJSON_AddItemToArray(sources, text_of(doctor->unparsed[i]));
    cJSON *reply = helper_ask(doctor, request);
    const cJSON *outlines = cJSON_GetObjectItem(reply, "outlines");
    for (size_t i = 0; i < doctor->unparsed_count; i++)
        lookup_put(&doctor->syntaxes, lookup_key_of(doctor->unparsed[i]),
                   read_syntax(doctor, cJSON_GetArrayItem(outlines, (int)i)));
    cJSON_Delete(reply);
    doctor->unparsed = NULL;
    doctor->unparsed_count = 0;
}

const struct syntax *syntax_of(struct doctor *doctor, const struct string_list *lines)
{
    static const struct syntax none;
    if (!lines)
        return &none;
    if (!lookup_get(&doctor->syntaxes, lookup_key_of(lines))) {
        syntax_expect(doctor, lines);
        parse_expected(doctor);
    }
    return lookup_get(&doctor->syntaxes, lookup_key_of(lines));
}

const struct syntax_block *syntax_block_around(const struct syntax *syntax, size_t line,
                                               const struct syntax_block *inner)
{
    for (size_t i = inner ? (size_t)(inner - syntax->blocks) : syntax->block_count; i-- > 0;) {
        const struct syntax_block *block = &syntax->blocks[i];
        if (block->first <= line && line <= block->last)
            return block->kind == BLOCK_FUNCTION ? NULL : block;
    }
    return NULL;
}

#include "analysis/doctor/source.h"

#include <ctype.h>
#include <string.h>

#include "analysis/bodies/outline.h"
#include "analysis/callers.h"
#include "analysis/doctor/module_files.h"

const struct string_list *source_lines(struct doctor *doctor, const struct span *span,
                                       const char *file)
{
    file = absolute_at(doctor, span, file);
    if (!file || strcmp(name_tail(file), "py") != 0)
        return NULL;
    return doctor->file_system->read(doctor->file_system, QUERY_LINES, file);
}

static const struct string_list *lines_at(struct doctor *doctor, const struct span *span,
                                          size_t *number)
{
    const struct string_list *lines = source_lines(doctor, span, file_of(span));
    *number = (size_t)arg_number(span->args, KEY_LINE);
    return lines && *number >= 1 && *number <= lines->count ? lines : NULL;
}

const char *source_at(struct doctor *doctor, const struct span *span)
{
    size_t number;
    const struct string_list *lines = lines_at(doctor, span, &number);
    return lines ? lines->items[number - 1] : NULL;
}

const char *source_quote(struct doctor *doctor, const struct string_list *lines, size_t number)
{
    struct arena scratch = {0};
    const char *shape = outline_shapes(&scratch, lines, 1, number)->items[number - 1];
    const char *quote = FORMAT(doctor, "%s", shape + source_indent(shape));
    arena_free(&scratch);
    return quote;
}

const char *source_quote_at(struct doctor *doctor, const struct span *span)
{
    size_t number;
    const struct string_list *lines = lines_at(doctor, span, &number);
    return lines ? source_quote(doctor, lines, number) : NULL;
}

size_t source_indent(const char *line)
{
    return strspn(line, " \t");
}

size_t source_word(const char *text)
{
    size_t length = 0;
    while (text[length] == '_' || text[length] & 0x80 || isalnum((unsigned char)text[length]))
        length++;
    return length;
}

bool name_is_importable(const char *name)
{
    for (size_t length; (length = source_word(name)) && (*name < '0' || *name > '9');
         name += length + 1)
        if (name[length] != '.')
            return !name[length];
    return false;
}

static bool starts_with_word(const char *text, const char *word)
{
    return text_after(text, word) && source_word(text) == strlen(word);
}

const char *source_find_word(const char *text, const char *word)
{
    for (size_t length; *text && *text != '#'; text += length ? length : 1)
        if ((length = source_word(text)) && starts_with_word(text, word))
            return text;
    return NULL;
}

const char *source_statement(struct doctor *doctor, const struct string_list *lines, size_t number)
{
    const struct syntax *syntax = syntax_of(doctor, lines);
    for (size_t i = 0; i < syntax->import_count; i++)
        if (syntax->imports[i].line == number)
            return syntax->imports[i].text;
    return "";
}

const char *source_statement_at(struct doctor *doctor, const struct span *span)
{
    size_t number;
    const struct string_list *lines = lines_at(doctor, span, &number);
    return lines ? source_statement(doctor, lines, number) : "";
}

/* Of all the user's imports that failed, so that one question serves for them. */
static void expect_failed_sites(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->import_count; i++) {
        const struct span *import = doctor->imports[i];
        if (arg_text(import->args, KEY_ERROR) && site_owner(import) == OWNER_USER)
            syntax_expect(doctor, source_lines(doctor, import, file_of(import)));
    }
}

enum guard source_guard(struct doctor *doctor, const struct span *import)
{
    size_t number;
    const struct string_list *lines = lines_at(doctor, import, &number);
    if (!lines || !strstr(lines->items[number - 1], "import"))
        return GUARD_UNKNOWN;
    /* No block holds a statement that starts its line. */
    if (source_imported(lines->items[number - 1]))
        return GUARD_NONE;
    /* If the program ended well and no caller can have caught the failure, this frame did. */
    const struct process_ending *ending = evidence_of(doctor->evidence, process_of(import));
    bool ended_well = ending->kind == ENDING_FINISHED && ending->status <= 0 &&
                      !ending->own_status && !ending->unwatched[UNWATCHED_UNCAUGHT] &&
                      !arg_is(import->args, KEY_ERROR, "SystemExit");
    struct caller innermost = caller_at(import->args, 0);
    if (ended_well && (!arg_text(import->args, KEY_FUNCTION) ||
                       (innermost.may_catch && innermost.file == file_of(import) &&
                        innermost.line == (int64_t)number)))
        return GUARD_UNKNOWN;
    if (syntax_expect(doctor, lines))
        expect_failed_sites(doctor);
    const struct syntax *syntax = syntax_of(doctor, lines);
    if (!syntax->is_parsed)
        return GUARD_UNKNOWN;
    return syntax_block_around(syntax, number, NULL) ? GUARD_TRY : GUARD_NONE;
}

const struct syntax_block *source_try_around(struct doctor *doctor, const struct string_list *lines,
                                             size_t number)
{
    const struct syntax *syntax = syntax_of(doctor, lines);
    const struct syntax_block *block = syntax_block_around(syntax, number, NULL);
    while (block && block->kind != BLOCK_TRY && block->kind != BLOCK_SUPPRESS)
        block = syntax_block_around(syntax, number, block);
    return block && block->kind == BLOCK_TRY ? block : NULL;
}

bool source_handler_raises(struct doctor *doctor, const struct span *import)
{
    size_t number;
    const struct string_list *lines = lines_at(doctor, import, &number);
    const struct syntax_block *block = source_try_around(doctor, lines, number);
    return block && block->never_goes_on;
}

const char *source_imported(const char *line)
{
    return text_after(line, text_after(line, "from ") ? "from " : "import ");
}

bool source_imports(struct doctor *doctor, const struct string_list *lines, const char *module)
{
    if (!source_mentions(lines, name_head(doctor->arena, module)))
        return false;
    const struct syntax *syntax = syntax_of(doctor, lines);
    for (size_t i = 0; i < syntax->import_count; i++)
        if (name_is_within(syntax->imports[i].module, module))
            return true;
    return false;
}

/* Most files that are searched for a name do not hold the word, and need no parsing. */
static const struct syntax *syntax_if_mentioned(struct doctor *doctor,
                                                const struct string_list *lines, const char *name)
{
    return syntax_of(doctor, source_mentions(lines, name) ? lines : NULL);
}

size_t source_binding_line(struct doctor *doctor, const struct string_list *lines, const char *name,
                           size_t after)
{
    const struct syntax *syntax = syntax_if_mentioned(doctor, lines, name);
    for (size_t i = 0; i < syntax->binding_count; i++) {
        const struct syntax_binding *binding = &syntax->bindings[i];
        if (binding->is_top && binding->line > after && strcmp(binding->name, name) == 0)
            return binding->line;
    }
    return 0;
}

size_t source_definition_line(struct doctor *doctor, const struct string_list *lines,
                              const char *name)
{
    const struct syntax *syntax = syntax_if_mentioned(doctor, lines, name);
    for (size_t i = 0; i < syntax->binding_count; i++)
        if (!syntax->bindings[i].is_import && strcmp(syntax->bindings[i].name, name) == 0)
            return syntax->bindings[i].line;
    return 0;
}

void source_offer_bindings(struct doctor *doctor, const struct string_list *lines,
                           struct near_names *near)
{
    const struct syntax *syntax = syntax_of(doctor, lines);
    for (size_t i = 0; i < syntax->binding_count; i++)
        if (syntax->bindings[i].is_top && !syntax->bindings[i].is_import)
            near_names_offer(near, syntax->bindings[i].name);
}

bool source_mentions(const struct string_list *lines, const char *word)
{
    for (size_t i = 0; lines && i < lines->count; i++)
        if (source_find_word(lines->items[i], word))
            return true;
    return false;
}

bool source_may_bind(const struct string_list *lines, const char *name)
{
    for (size_t i = 0; lines && i < lines->count; i++)
        if (strstr(lines->items[i], "import *") || strstr(lines->items[i], "globals()"))
            return true;
    return !lines || source_mentions(lines, name) || source_mentions(lines, "setattr") ||
           source_mentions(lines, "exec");
}

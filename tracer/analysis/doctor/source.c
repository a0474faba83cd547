#include "analysis/doctor/source.h"

#include <ctype.h>
#include <string.h>

#include "analysis/bodies/outline.h"
#include "analysis/doctor/module_files.h"

enum {
    MOST_STATEMENT_LINES = 200
};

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
    char *text = FORMAT(doctor, "%s", "");
    bool open = false, continued = true;
    for (size_t i = number - 1;
         (open || continued) && i < lines->count && i < number + MOST_STATEMENT_LINES; i++) {
        const char *line = text_before(doctor->arena, lines->items[i], "#");
        open = (open || strchr(line, '(')) && !strchr(line, ')');
        continued = strchr(line, '\\');
        text = FORMAT(doctor, "%s %s", text, line);
    }
    char *end = text;
    for (const char *letter = text; *letter; letter++) {
        if (!strchr(" \t()\\", *letter))
            *end++ = *letter;
        else if (end > text && end[-1] != ' ')
            *end++ = ' ';
    }
    while (end > text && strchr(" ,", end[-1]))
        end--;
    *end = '\0';
    return text;
}

const char *source_statement_at(struct doctor *doctor, const struct span *span)
{
    size_t number;
    const struct string_list *lines = lines_at(doctor, span, &number);
    return lines ? source_statement(doctor, lines, number) : "";
}

enum guard source_guard(struct doctor *doctor, const struct span *import)
{
    size_t number;
    const struct string_list *lines = lines_at(doctor, import, &number);
    if (!lines || !strstr(lines->items[number - 1], "import"))
        return GUARD_UNKNOWN;
    size_t limit = source_indent(lines->items[number - 1]) + 1;
    for (size_t i = number; i-- > 0 && limit > 0;) {
        size_t indent = source_indent(lines->items[i]);
        if (indent >= limit)
            continue;
        const char *text = lines->items[i] + indent;
        char keyword[sizeof "finally"] = "";
        if (source_word(text) < sizeof keyword)
            memcpy(keyword, text, source_word(text));
        if (TEXT_IS_ONE_OF(keyword, "try", "with"))
            return GUARD_TRY;
        if (TEXT_IS_ONE_OF(keyword, "def", "async"))
            return GUARD_NONE;
        if (i + 1 == number || TEXT_IS_ONE_OF(keyword, "if", "elif", "else", "for", "while",
                                              "class", "except", "match", "case", "finally"))
            limit = indent;
    }
    return GUARD_NONE;
}

bool source_toggles_string(const char *line)
{
    bool toggles = false;
    for (; *line; line++)
        toggles ^= text_after(line, "\"\"\"") || text_after(line, "'''");
    return toggles;
}

bool source_handler_raises(struct doctor *doctor, const struct span *import)
{
    size_t number;
    const struct string_list *lines = lines_at(doctor, import, &number);
    size_t depth = lines ? source_indent(lines->items[number - 1]) : 0;
    bool in_handler = false, in_string = false;
    for (size_t i = number; depth && i < lines->count && i < number + MOST_STATEMENT_LINES; i++) {
        size_t indent = source_indent(lines->items[i]);
        const char *text = lines->items[i] + indent;
        bool is_code = !in_string;
        in_string ^= source_toggles_string(text);
        if (!is_code)
            continue;
        if (indent < depth && *text && *text != '#') {
            if (in_handler || !starts_with_word(text, "except"))
                return false;
            in_handler = true;
        } else if (in_handler && indent == depth &&
                   (starts_with_word(text, "raise") || text_after(text, "sys.exit(") ||
                    text_after(text, "exit("))) {
            return true;
        }
    }
    return false;
}

const char *source_imported(const char *line)
{
    return text_after(line, text_after(line, "from ") ? "from " : "import ");
}

bool source_imports(const struct string_list *lines, const char *module)
{
    for (size_t i = 0; lines && i < lines->count; i++) {
        const char *name = source_imported(lines->items[i] + source_indent(lines->items[i]));
        name = name ? text_after(name, module) : NULL;
        if (name && !source_word(name))
            return true;
    }
    return false;
}

/* Where the name starts that this line defines or assigns, or NULL. */
static const char *bound_by(const char *line)
{
    static const char *const keywords[] = {"def ", "async def ", "class "};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (text_after(line, keywords[i]))
            return text_after(line, keywords[i]);
    const char *rest = line + source_word(line);
    rest += source_indent(rest);
    return source_word(line) && strspn(rest, "=:,") && rest[1] ? line : NULL;
}

static bool binds(const char *line, const char *name)
{
    const char *bound = bound_by(line);
    return bound && starts_with_word(bound, name);
}

size_t source_inner_binding(const struct string_list *lines, const char *name)
{
    for (size_t i = 0; lines && i < lines->count; i++)
        if (binds(lines->items[i] + source_indent(lines->items[i]), name))
            return i + 1;
    return 0;
}

void source_offer_bindings(struct doctor *doctor, const struct string_list *lines,
                           struct near_names *near)
{
    for (size_t i = 0; lines && i < lines->count; i++) {
        const char *name = bound_by(lines->items[i]);
        if (name)
            near_names_offer(near, FORMAT(doctor, "%.*s", (int)source_word(name), name));
    }
}

size_t source_binding(const struct string_list *lines, const char *name, size_t after)
{
    size_t list_start = 0;
    for (size_t i = after; lines && i < lines->count; i++) {
        const char *line = lines->items[i];
        const char *names = text_after(line, "from ") ? strstr(line, " import") : NULL;
        if (names && source_find_word(names, name))
            return i + 1;
        if (list_start && source_find_word(line, name))
            return list_start;
        list_start = strchr(line, ')') ? 0 : names && strchr(line, '(') ? i + 1 : list_start;
        if (binds(line, name))
            return i + 1;
    }
    return 0;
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

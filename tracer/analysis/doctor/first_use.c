/* When a module needs a name that it imports, going by the indentation of its source. */
#include <string.h>

#include "analysis/doctor/source.h"

static bool is_blank(const char *text)
{
    return !*text || *text == '#';
}

size_t source_block_end(const struct string_list *lines, size_t number)
{
    size_t depth = source_indent(lines->items[number - 1]), end = number;
    for (size_t i = number; i < lines->count; i++) {
        size_t indent = source_indent(lines->items[i]);
        const char *text = lines->items[i] + indent;
        if (is_blank(text))
            continue;
        if (indent <= depth && !strchr(")]}", *text))
            break;
        end = i + 1;
    }
    return end;
}

/* After "name:" or "->", with no "=" since. */
static bool is_annotation(const char *text, const char *word, bool in_signature)
{
    if (!in_signature &&
        (text[source_word(text)] != ':' || text_after(text, "else:") || text_after(text, "try:")))
        return false;
    while (word > text && !strchr(":>=", word[-1]))
        word--;
    return word > text && word[-1] != '=';
}

struct use first_use(const struct string_list *lines, const char *name, size_t after)
{
    struct use first = {.kind = USE_LATER};
    bool in_signature = false, in_function = false;
    size_t depth = 0;
    for (size_t i = source_block_end(lines, after); i < lines->count; i++) {
        size_t indent = source_indent(lines->items[i]);
        const char *text = lines->items[i] + indent;
        if (is_blank(text) || (in_function && !in_signature && indent > depth))
            continue;
        if (!in_signature) {
            in_signature = in_function = text_after(text, "def ") || text_after(text, "async def ");
            depth = indent;
        }
        const char *word = source_find_word(text, name);
        const char *close = in_signature ? strchr(text, ')') : NULL;
        const char *colon = close ? strchr(close, ':') : NULL;
        bool is_use = word && !(colon && word > colon) && !text_after(text, "from ") &&
                      !text_after(text, "import ");
        if (is_use && !is_annotation(text, word, in_signature))
            return (struct use){USE_AT_IMPORT, i + 1};
        if (is_use && !first.line)
            first = (struct use){USE_IN_ANNOTATION, i + 1};
        in_signature = in_signature && !colon;
    }
    return first;
}

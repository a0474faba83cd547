#include "base/words.h"

#include <inttypes.h>
#include <string.h>

const char *words_time(struct arena *arena, int64_t nanoseconds)
{
    return arena_printf(arena, "%.1f ms", (double)nanoseconds / 1e6);
}

const char *words_memory(struct arena *arena, int64_t kilobytes)
{
    if (imaxabs(kilobytes) < 1000)
        return arena_printf(arena, "%" PRId64 " KB", kilobytes);
    return arena_printf(arena, "%.1f MB", (double)kilobytes / 1024);
}

const char *words_count(struct arena *arena, int64_t count, const char *noun)
{
    const char *groups = "";
    int64_t rest = count;
    for (; rest >= 1000; rest /= 1000)
        groups = arena_printf(arena, ",%03d%s", (int)(rest % 1000), groups);
    const char *last = *noun ? noun + strlen(noun) - 1 : noun;
    const char *ending = count == 1 || !*noun ? "" : strchr("sh", *last) ? "es" : "s";
    return arena_printf(arena, "%" PRId64 "%s%s%s%s", rest, groups, *noun ? " " : "", noun, ending);
}

const char *words_list(struct arena *arena, const char *const *items, size_t count,
                       const char *conjunction)
{
    const char *text = count ? items[0] : "";
    for (size_t i = 1; i < count; i++)
        text = i + 1 < count ? arena_printf(arena, "%s, %s", text, items[i])
                             : arena_printf(arena, "%s %s %s", text, conjunction, items[i]);
    return text;
}

int utf8_prefix_length(const char *text, size_t most)
{
    int length = 0;
    for (; most && text[length]; most--) {
        /* A character is one byte and up to three continuation bytes, which are 10xxxxxx. */
        int start = length++;
        while (length - start < 4 && (text[length] & 0xC0) == 0x80)
            length++;
    }
    return length;
}

const char *words_shortened(struct arena *arena, const char *text, size_t most)
{
    int length = utf8_prefix_length(text, most);
    return arena_printf(arena, "%.*s%s", length, text, text[length] ? "..." : "");
}

const char *words_shell_quoted(struct arena *arena, const char *word)
{
    static const char safe[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-";
    if (*word && !word[strspn(word, safe)])
        return word;
    char *quoted = arena_array(arena, 4 * strlen(word) + 3, 1), *end = quoted;
    *end++ = '\'';
    for (; *word; word++) {
        if (*word == '\'')
            end = stpcpy(end, "'\\'");
        *end++ = *word;
    }
    *end = '\'';
    return quoted;
}

const char *backslashed(struct arena *arena, const char *text, const char *special)
{
    char *escaped = arena_array(arena, 2 * strlen(text) + 1, 1), *end = escaped;
    for (; *text; *end++ = *text++)
        if (strchr(special, *text))
            *end++ = '\\';
    return escaped;
}

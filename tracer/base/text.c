#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

INLINED struct text text_from_string(const char *string)
{
    return string ? (struct text){string, (unsigned)strlen(string), TEXT_UTF8} : NO_TEXT;
}

static bool is_surrogate(uint32_t code)
{
    return code >= 0xD800 && code <= 0xDFFF;
}

/* Bytes that are not UTF-8 become the surrogates that Python gives them. The C library's decoder
 * would depend on the traced program's locale. */
static uint32_t next_in_utf8(const uint8_t *bytes, unsigned length, unsigned *position)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t lead = bytes[(*position)++];
    if (lead < 0x80)
        return lead;
    unsigned trailing = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    uint32_t code = lead & (0x3FU >> trailing);
    bool valid = lead >= 0xC0 && lead < 0xF8 && *position + trailing <= length;
    for (unsigned i = 0; valid && i < trailing; i++) {
        valid = (bytes[*position + i] & 0xC0) == 0x80;
        code = code << 6 | (bytes[*position + i] & 0x3F);
    }
    if (!valid || code < least[trailing] || code > 0x10FFFF || is_surrogate(code))
        return 0xDC00 + lead;
    *position += trailing;
    return code;
}

static uint32_t next_character(struct text text, unsigned *position)
{
    switch (text.layout) {
    case TEXT_LATIN1:
        return ((const uint8_t *)text.data)[(*position)++];
    case TEXT_UCS2:
        return ((const uint16_t *)text.data)[(*position)++];
    case TEXT_UCS4:
        return ((const uint32_t *)text.data)[(*position)++];
    default:
        return next_in_utf8(text.data, text.length, position);
    }
}

static char *put_utf8(char *out, uint32_t code)
{
    if (code < 0x80) {
        *out++ = (char)code;
        return out;
    }
    int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = (char)(0xFF80U >> trailing | code >> 6 * trailing);
    while (trailing-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * trailing & 0x3F));
    return out;
}

static char *spell_character(char *out, uint32_t code)
{
    /* cJSON cuts a string at \u0000 and Perfetto rejects surrogates: make both visible text. */
    if (code == 0)
        return stpcpy(out, "\\\\x00");
    if (is_surrogate(code))
        return out + sprintf(out, "\\\\u%04x", code);
    /* The last three end a line for Python's str.splitlines and for some editors. */
    if (code < 0x20 || code == 0x85 || code == 0x2028 || code == 0x2029)
        return out + sprintf(out, "\\u%04x", code);
    if (code == '"' || code == '\\')
        *out++ = '\\';
    return put_utf8(out, code);
}

char *text_to_string(struct text text)
{
    size_t most = 4 * (size_t)TEXT_MOST_CHARACTERS;
    size_t count = text.length < most ? text.length : most;
    char *string = text.data ? malloc(count * strlen("\\ud800") + 1) : NULL, *out = string;
    if (!string)
        return NULL;
    unsigned position = 0;
    for (const signed char *ascii = text.data;
         text.layout <= TEXT_LATIN1 && count > 0 && ascii[position] > 0; count--)
        *out++ = (char)ascii[position++];
    while (position < text.length && count-- > 0) {
        uint32_t code = next_character(text, &position);
        if (code == 0)
            out = stpcpy(out, "\\x00");
        else if (code >= 0xDC80 && code <= 0xDCFF)
            *out++ = (char)code;
        else if (is_surrogate(code))
            out += sprintf(out, "\\u%04x", code);
        else
            out = put_utf8(out, code);
    }
    *out = '\0';
    return string;
}

__attribute__((noinline)) static char *spell_by_character(char *out, struct text text)
{
    unsigned position = 0;
    for (int count = 0; position < text.length && count < TEXT_MOST_CHARACTERS; count++)
        out = spell_character(out, next_character(text, &position));
    return position < text.length ? stpcpy(out, "…") : out;
}

typedef signed char block __attribute__((vector_size(16)));
typedef uint64_t block_halves __attribute__((vector_size(16)));

static block special_in(block bytes, signed char also)
{
    return (bytes < ' ') | (bytes == '"') | (bytes == '\\') | (bytes == also);
}

static block copy_block(char *out, const char *bytes)
{
    block copy;
    memcpy(&copy, bytes, sizeof copy);
    memcpy(out, &copy, sizeof copy);
    return copy;
}

/* Copies a string of `width` to 2 * `width` bytes as two pieces, its first and its last `width`
 * bytes. Returns a block filled with repeats of those pieces, for the caller to check. */
INLINED static block copy_ends(char *out, const char *bytes, unsigned length, unsigned width)
{
    uint64_t first = 0, last = 0;
    memcpy(&first, bytes, width);
    memcpy(&last, bytes + length - width, width);
    memcpy(out, &first, width);
    memcpy(out + length - width, &last, width);
    for (unsigned filled = width; filled < sizeof first; filled *= 2) {
        first |= first << 8 * filled | first >> 8 * filled;
        last |= last << 8 * filled | last >> 8 * filled;
    }
    return (block)(block_halves){first, last};
}

/* Nearly every string is printable ASCII, so copy first and check sixteen bytes at a time. */
INLINED static char *copy_if_plain(char *out, struct text text, signed char also)
{
    const char *bytes = text.data;
    unsigned length = text.length;
    if (text.layout > TEXT_LATIN1 || length > TEXT_MOST_CHARACTERS || !length)
        return length ? NULL : out;
    block special;
    if (length >= sizeof(block)) {
        size_t last = length - sizeof(block);
        special = special_in(copy_block(out + last, bytes + last), also);
        for (size_t i = 0; i < last; i += sizeof(block))
            special |= special_in(copy_block(out + i, bytes + i), also);
    } else {
        special = special_in(length >= 8   ? copy_ends(out, bytes, length, 8)
                             : length >= 4 ? copy_ends(out, bytes, length, 4)
                             : length >= 2 ? copy_ends(out, bytes, length, 2)
                                           : copy_ends(out, bytes, length, 1),
                             also);
    }
    block_halves found = (block_halves)special;
    return found[0] | found[1] ? NULL : out + length;
}

char *text_spell(char *out, struct text text)
{
    return copy_if_plain(out, text, '"') ?: spell_by_character(out, text);
}

INLINED char *text_copy_plain(char *out, struct text text)
{
    return copy_if_plain(out, text, ':');
}

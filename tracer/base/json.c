#include "base/json.h"

#include <math.h>
#include <string.h>

#include "base/digits.h"
#include "base/text.h"
#include "base/words.h"

/* The top object and its lists get a line for each member. Anything deeper stays on that line. */
enum {
    DEEPEST_WITH_LINES = 2
};

static void write_piece(const struct json *json, struct text piece)
{
    char spelled[TEXT_MOST_SPELLED_BYTES];
    const char *end = text_spell(spelled, piece);
    for (const char *next = spelled; next < end; next++) {
        unsigned char byte = (unsigned char)*next;
        /* JSON allows DEL and the C1 controls raw, but a terminal would act on them. */
        if (byte == 0xC2 && (unsigned char)next[1] < 0xA0)
            fprintf(json->stream, "\\u%04x", (unsigned char)*++next);
        else if (byte == 0x7F || (byte == '<' && json->embedded))
            fprintf(json->stream, "\\u%04x", byte);
        else
            putc_unlocked(byte, json->stream);
    }
}

static bool needs_no_escape(unsigned char byte)
{
    return byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\' && byte != '<';
}

/* Nearly every string is plain to its end. The rest of any other goes in pieces, because text_spell
 * cuts a long text, and a patch must stay whole. */
static void write_string(const struct json *json, const char *value)
{
    FILE *stream = json->stream;
    putc_unlocked('"', stream);
    for (; needs_no_escape((unsigned char)*value); value++)
        putc_unlocked(*value, stream);
    while (*value) {
        size_t length = utf8_prefix_length(value, TEXT_MOST_CHARACTERS / 4);
        write_piece(json, (struct text){value, (unsigned)length, TEXT_UTF8});
        value += length;
    }
    putc_unlocked('"', stream);
}

static void start_value(struct json *json, const char *key)
{
    if (json->has_members)
        putc_unlocked(',', json->stream);
    if (!json->embedded && json->depth > 0 && json->depth <= DEEPEST_WITH_LINES)
        fprintf(json->stream, "\n%*s", 2 * (int)json->depth, "");
    else if (!json->embedded && json->has_members)
        putc_unlocked(' ', json->stream);
    json->has_members = true;
    if (key) {
        write_string(json, key);
        putc_unlocked(':', json->stream);
        if (!json->embedded)
            putc_unlocked(' ', json->stream);
    }
}

static void open_container(struct json *json, const char *key, bool array)
{
    start_value(json, key);
    putc_unlocked(array ? '[' : '{', json->stream);
    json->arrays = json->arrays << 1 | array;
    json->depth++;
    json->has_members = false;
}

void json_object(struct json *json, const char *key)
{
    open_container(json, key, false);
}

struct json json_start(FILE *stream)
{
    putc_unlocked('{', stream);
    return (struct json){.stream = stream, .depth = 1};
}

void json_array(struct json *json, const char *key)
{
    open_container(json, key, true);
}

void json_end(struct json *json)
{
    if (!json->embedded && json->has_members && json->depth <= DEEPEST_WITH_LINES)
        fprintf(json->stream, "\n%*s", 2 * ((int)json->depth - 1), "");
    putc_unlocked(json->arrays & 1 ? ']' : '}', json->stream);
    json->arrays >>= 1;
    json->has_members = --json->depth > 0;
    if (!json->depth && !json->embedded)
        putc_unlocked('\n', json->stream);
}

void json_null(struct json *json, const char *key)
{
    start_value(json, key);
    fputs("null", json->stream);
}

void json_string(struct json *json, const char *key, const char *value)
{
    if (!value) {
        json_null(json, key);
        return;
    }
    start_value(json, key);
    write_string(json, value);
}

void json_strings(struct json *json, const char *key, const char *const *items, size_t count)
{
    json_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_string(json, NULL, items[i]);
    json_end(json);
}

static void write_number(const struct json *json, const char *start, const char *end)
{
    while (start < end)
        putc_unlocked(*start++, json->stream);
}

void json_integer(struct json *json, const char *key, int64_t value)
{
    char digits[DIGITS_MOST_BYTES];
    start_value(json, key);
    write_number(json, digits, put_integer(digits, value));
}

void json_number(struct json *json, const char *key, double value)
{
    if (fabs(value) < 1e15 && value == (double)(int64_t)value) {
        json_integer(json, key, (int64_t)value);
        return;
    }
    start_value(json, key);
    if (isfinite(value))
        fprintf(json->stream, "%.15g", value);
    else
        fputs("null", json->stream);
}

void json_boolean(struct json *json, const char *key, bool value)
{
    start_value(json, key);
    fputs(value ? "true" : "false", json->stream);
}

void json_microseconds(struct json *json, const char *key, int64_t nanoseconds)
{
    char digits[DIGITS_MOST_BYTES] = "-";
    uint64_t magnitude = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;
    const char *end = put_microseconds(digits + (nanoseconds < 0), magnitude);
    start_value(json, key);
    write_number(json, digits, magnitude % 1000 ? end : end - strlen(".000"));
}

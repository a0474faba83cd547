#include "base/json.h"

#include <math.h>
#include <string.h>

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

/* Numbers are most of a large page or export, and printf takes several times as long. */
static void write_digits(FILE *stream, uint64_t value, int fewest)
{
    char digits[20];
    int count = 0;
    for (; value || count < fewest; value /= 10)
        digits[count++] = (char)('0' + value % 10);
    while (count)
        putc_unlocked(digits[--count], stream);
}

/* Returns the magnitude. */
static uint64_t write_sign(FILE *stream, int64_t value)
{
    if (value >= 0)
        return (uint64_t)value;
    putc_unlocked('-', stream);
    return -(uint64_t)value;
}

void json_integer(struct json *json, const char *key, int64_t value)
{
    start_value(json, key);
    write_digits(json->stream, write_sign(json->stream, value), 1);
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
    start_value(json, key);
    uint64_t magnitude = write_sign(json->stream, nanoseconds);
    write_digits(json->stream, magnitude / 1000, 1);
    if (magnitude % 1000) {
        putc_unlocked('.', json->stream);
        write_digits(json->stream, magnitude % 1000, 3);
    }
}

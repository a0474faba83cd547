#include "trace/read/envelope.h"

#include <math.h>
#include <string.h>

/* Microseconds. A time plus a duration, in nanoseconds, must fit in 63 bits. */
#define LATEST_TIME 4e15

enum {
    MOST_DIGITS = 15
};

static int64_t nanoseconds(double microseconds)
{
    return microseconds >= 0 && microseconds <= LATEST_TIME ? llround(microseconds * 1000) : -1;
}

struct envelope envelope_from_json(const cJSON *event, const cJSON **args)
{
    struct envelope envelope = {.category = CATEGORY_COUNT, .time_ns = -1};
    *args = NULL;
    for (const cJSON *member = event->child; member; member = member->next) {
        const char *key = member->string, *text = member->valuestring;
        if (text) {
            if (strcmp(key, "ph") == 0)
                envelope.phase = text[0];
            else if (strcmp(key, "cat") == 0)
                envelope.category = schema_find(category_names, CATEGORY_COUNT, text, strlen(text));
            else if (strcmp(key, "name") == 0)
                envelope.name = text;
        } else if (cJSON_IsNumber(member)) {
            if (strcmp(key, "ts") == 0)
                envelope.time_ns = nanoseconds(member->valuedouble);
            else if (strcmp(key, "dur") == 0)
                envelope.duration_ns = nanoseconds(member->valuedouble);
            else if (strcmp(key, "pid") == 0)
                envelope.pid = (int64_t)fmax(-0x1p53, fmin(member->valuedouble, 0x1p53));
            else if (strcmp(key, "tid") == 0)
                envelope.tid = (int64_t)fmax(-0x1p53, fmin(member->valuedouble, 0x1p53));
        } else if (cJSON_IsObject(member) && strcmp(key, "args") == 0) {
            *args = member;
        }
    }
    return envelope;
}

/* Each of these returns what follows the part that it matched. NULL means no match, and passes on
 * through the later steps. */

static inline const char *literal(const char *text, const char *expected)
{
#pragma GCC unroll 16
    for (size_t i = 0; i < strlen(expected); i++)
        if (!text || *text++ != expected[i])
            return NULL;
    return text;
}

static const char *integer(const char *text, int64_t *value)
{
    int digits = 0;
    int64_t sum = 0;
    for (; text && digits < MOST_DIGITS && text[digits] >= '0' && text[digits] <= '9'; digits++)
        sum = sum * 10 + (text[digits] - '0');
    *value = sum;
    return digits ? text + digits : NULL;
}

static const char *microseconds(const char *text, int64_t *time_ns)
{
    int64_t whole, fraction;
    const char *decimals = literal(integer(text, &whole), ".");
    const char *end = integer(decimals, &fraction);
    *time_ns = whole * 1000 + fraction;
    return end && end - decimals == 3 ? end : NULL;
}

static const char *unescaped(const char *text)
{
    return text ? text + strcspn(text, "\"\\\n") : NULL;
}

const char *envelope_from_line(const char *line, struct envelope *envelope, struct arena *arena)
{
    const char *phase = literal(line, ",{\"ph\":\"");
    if (!phase || *phase < 'A' || *phase == '\\')
        return NULL;
    *envelope = (struct envelope){.phase = *phase};
    const char *category = literal(phase + 1, "\",\"cat\":\""), *category_end = unescaped(category);
    const char *name = literal(category ? category_end : phase + 1, "\",\"name\":\""),
               *name_end = unescaped(name);
    const char *rest = microseconds(literal(name_end, "\",\"ts\":"), &envelope->time_ns);
    if (*phase == 'X')
        rest = microseconds(literal(rest, ",\"dur\":"), &envelope->duration_ns);
    rest = integer(literal(rest, ",\"pid\":"), &envelope->pid);
    rest = integer(literal(rest, ",\"tid\":"), &envelope->tid);
    rest = literal(rest, ",\"args\":");
    if (!rest || *rest != '{')
        return NULL;
    envelope->category = category ? schema_find(category_names, CATEGORY_COUNT, category,
                                                (unsigned)(category_end - category))
                                  : CATEGORY_COUNT;
    size_t length = (size_t)(name_end - name);
    envelope->name = memcpy(arena_array(arena, length + 1, 1), name, length);
    return rest;
}

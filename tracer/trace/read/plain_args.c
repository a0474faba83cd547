#include "trace/read/plain_args.h"

#include <string.h>

enum {
    MOST_DIGITS = 15, /* so the number is exact in a double, and rounds as strtod would */
    MOST_ITEMS = 64
};

/* Each of these returns what follows the part that it read, or NULL if that is not plain. */

static const char *read_string(const char *text, size_t *length)
{
    if (*text++ != '"')
        return NULL;
    *length = strcspn(text, "\"\\\n");
    return text[*length] == '"' ? text + *length + 1 : NULL;
}

static const char *read_word(const char *text, const char *word)
{
    for (; *word; word++)
        if (*text++ != *word)
            return NULL;
    return text;
}

/* Keys come in much the same order in every event, so this first tries two keys that have followed
 * the previous one. */
static const char *read_key(struct plain_args *reader, const char *text, enum key *key)
{
    uint8_t *guesses = reader->next_key[*key];
    for (int i = 0; *text == '"' && i < 2; i++) {
        const char *end = read_word(text + 1, key_names[guesses[i]]);
        *key = guesses[i];
        if (end && end[0] == '"' && end[1] == ':')
            return end + 2;
    }
    size_t length;
    const char *end = read_string(text, &length);
    *key = end ? schema_find(key_names, KNOWN_KEYS, text + 1, (unsigned)length) : KNOWN_KEYS;
    if (*key == KNOWN_KEYS || *end != ':')
        return NULL;
    guesses[1] = guesses[0];
    guesses[0] = (uint8_t)*key;
    return end + 1;
}

static const char *read_text(struct plain_args *reader, struct builder *builder, const char *text,
                             struct arg *arg)
{
    size_t length;
    const char *end = read_string(text, &length);
    if (!end)
        return NULL;
    struct latest_text *latest = &reader->latest[arg->key];
    if (!latest->text || latest->length != length || memcmp(latest->text, text + 1, length) != 0)
        *latest = (struct latest_text){strings_intern(&builder->trace->strings, text + 1, length),
                                       length};
    arg->type = ARG_TEXT;
    arg->text = latest->text;
    return end;
}

static const char *read_list(struct builder *builder, const char *text, struct arg *arg)
{
    const char *items[MOST_ITEMS];
    size_t count = 0, length;
    do {
        const char *end = count < MOST_ITEMS ? read_string(++text, &length) : NULL;
        if (!end)
            return NULL;
        items[count++] = strings_intern(&builder->trace->strings, text + 1, length);
        text = end;
    } while (*text == ',');
    size_t size = count * sizeof *items;
    struct string_list *list = arena_bytes(&builder->trace->arena, sizeof *list + size);
    list->count = count;
    memcpy(list->items, items, size);
    arg->type = ARG_LIST;
    arg->list = list;
    return *text == ']' ? text + 1 : NULL;
}

static const char *read_number(const char *text, struct arg *arg)
{
    int64_t value = 0, divisor = 0;
    int digits = 0;
    for (; digits < MOST_DIGITS; text++) {
        if (*text >= '0' && *text <= '9') {
            value = value * 10 + (*text - '0');
            divisor *= 10;
            digits++;
        } else if (*text == '.' && digits && !divisor) {
            divisor = 1;
        } else {
            break;
        }
    }
    arg->type = ARG_NUMBER;
    arg->number = (double)value / (double)(divisor ? divisor : 1);
    return digits ? text : NULL;
}

static const char *read_value(struct plain_args *reader, struct builder *builder, const char *text,
                              struct arg *arg)
{
    if (*text == '"')
        return read_text(reader, builder, text, arg);
    if (*text == '[')
        return read_list(builder, text, arg);
    if (*text != 't' && *text != 'f')
        return read_number(text, arg);
    arg->type = ARG_FLAG;
    arg->flag = *text == 't';
    return read_word(text, arg->flag ? "true" : "false");
}

bool plain_args_read(struct plain_args *reader, struct builder *builder, const char *text,
                     size_t length)
{
    const char *last = text + length - 1;
    enum key key = KNOWN_KEYS;
    if (length == 2)
        return *last == '}';
    do {
        text = read_key(reader, text + 1, &key);
        struct arg arg = {.key = (uint8_t)key};
        text = text ? read_value(reader, builder, text, &arg) : NULL;
        if (text)
            builder_set(builder, arg);
    } while (text && *text == ',');
    return text == last && *last == '}';
}

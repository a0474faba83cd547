/* Args are much of a large trace's memory, and most events have the same keys as many others. So
 * the keys and types are kept once, in a layout, and an event holds only its values, as words:
 *
 *     {"file": "a.py", "line": 3, "guarded": true}
 *     layout: file is a text in word 0, line is a small number in word 1, guarded is true
 *     words:  the number of the interned "a.py", 3 */
#include "trace/args.h"

#include <math.h>
#include <string.h>

enum storage {
    ABSENT,
    AS_FALSE,
    AS_TRUE,
    AS_TEXT,
    AS_SMALL_NUMBER,
    AS_DOUBLE,
    AS_LIST
};

struct field {
    uint8_t key, storage;
};

struct place {
    uint16_t storage : 3, word : 13;
};

struct arg_layout {
    const struct strings *strings;
    const struct field *fields; /* in the event's order */
    size_t count, word_count;
    struct place places[KNOWN_KEYS];
};

struct args {
    const struct arg_layout *layout;
    uint32_t words[];
};

/* What takes two words. */
union wide {
    double number;
    const struct string_list *list;
};

static union wide wide_at(const uint32_t *words)
{
    union wide wide;
    memcpy(&wide, words, sizeof wide);
    return wide;
}

static void set_wide(uint32_t *words, union wide wide)
{
    memcpy(words, &wide, sizeof wide);
}

static struct place place_of(const struct args *args, enum key key)
{
    return args ? args->layout->places[key] : (struct place){0};
}

static size_t words_in(enum storage storage)
{
    return storage >= AS_DOUBLE ? 2 : storage >= AS_TEXT;
}

static enum storage store(const struct arg *arg, uint32_t *words)
{
    switch (arg->type) {
    case ARG_FLAG:
        return arg->flag ? AS_TRUE : AS_FALSE;
    case ARG_TEXT:
        *words = strings_number(arg->text);
        return AS_TEXT;
    case ARG_LIST:
        set_wide(words, (union wide){.list = arg->list});
        return AS_LIST;
    default:
        *words = arg->number >= 0 && arg->number <= UINT32_MAX ? (uint32_t)arg->number : 0;
        if (*words == arg->number)
            return AS_SMALL_NUMBER;
        set_wide(words, (union wide){.number = arg->number});
        return AS_DOUBLE;
    }
}

static const struct arg_layout *layout_for(struct arg_layouts *layouts,
                                           const struct strings *strings,
                                           const struct field *fields, size_t count)
{
    const char *signature =
        strings_intern(&layouts->signatures, (const char *)fields, count * sizeof *fields);
    if (strings_number(signature) < layouts->count)
        return layouts->items[strings_number(signature)];
    struct arg_layout *layout = arena_array(&layouts->arena, 1, sizeof *layout);
    layout->strings = strings;
    layout->fields = (const struct field *)signature;
    layout->count = count;
    for (size_t i = 0; i < count; i++) {
        layout->places[fields[i].key] =
            (struct place){fields[i].storage, (uint16_t)layout->word_count};
        layout->word_count += words_in(fields[i].storage);
    }
    ARENA_APPEND(&layouts->arena, layouts->items, layouts->count, layout);
    return layout;
}

static struct args *args_new(struct arena *arena, const struct arg_layout *layout,
                             const uint32_t *words)
{
    size_t size = layout->word_count * sizeof *words;
    struct args *args = arena_bytes(arena, sizeof *args + size);
    args->layout = layout;
    memcpy(args->words, words, size);
    return args;
}

const struct args *args_pack(struct arena *arena, struct arg_layouts *layouts,
                             const struct strings *strings, const struct arg *items, size_t count)
{
    if (!count)
        return NULL;
    struct field fields[KNOWN_KEYS];
    uint32_t words[2 * KNOWN_KEYS];
    for (size_t i = 0, word = 0; i < count; i++) {
        fields[i] = (struct field){items[i].key, (uint8_t)store(&items[i], words + word)};
        word += words_in(fields[i].storage);
    }
    return args_new(arena, layout_for(layouts, strings, fields, count), words);
}

void arg_layouts_free(struct arg_layouts *layouts)
{
    strings_free(&layouts->signatures);
    arena_free(&layouts->arena);
}

const struct args *args_copy(struct arena *arena, const struct args *args)
{
    if (!args)
        return NULL;
    struct args *copy = args_new(arena, args->layout, args->words);
    for (size_t i = 0; i < args_count(args); i++) {
        struct arg arg = args_at(args, i);
        if (arg.type != ARG_LIST)
            continue;
        size_t size = sizeof *arg.list + arg.list->count * sizeof *arg.list->items;
        set_wide(copy->words + place_of(args, arg.key).word,
                 (union wide){.list = memcpy(arena_bytes(arena, size), arg.list, size)});
    }
    return copy;
}

void arg_replace_text(struct args *args, enum key key, const char *text)
{
    args->words[place_of(args, key).word] = strings_number(text);
}

size_t args_count(const struct args *args)
{
    return args ? args->layout->count : 0;
}

static struct arg unpacked(const struct args *args, enum key key)
{
    struct place place = args->layout->places[key];
    const uint32_t *words = args->words + place.word;
    switch (place.storage) {
    case AS_TEXT:
        return (struct arg){key, ARG_TEXT, .text = args->layout->strings->texts[*words]};
    case AS_SMALL_NUMBER:
        return (struct arg){key, ARG_NUMBER, .number = *words};
    case AS_DOUBLE:
        return (struct arg){key, ARG_NUMBER, .number = wide_at(words).number};
    case AS_LIST:
        return (struct arg){key, ARG_LIST, .list = wide_at(words).list};
    default:
        return (struct arg){key, ARG_FLAG, .flag = place.storage == AS_TRUE};
    }
}

struct arg args_at(const struct args *args, size_t index)
{
    return unpacked(args, args->layout->fields[index].key);
}

const struct arg *arg_unpack(const struct args *args, enum key key, struct arg *room)
{
    if (!args || place_of(args, key).storage == ABSENT)
        return NULL;
    *room = unpacked(args, key);
    return room;
}

const char *arg_text_or(const struct args *args, enum key key, const char *otherwise)
{
    struct place place = place_of(args, key);
    return args && place.storage == AS_TEXT ? args->layout->strings->texts[args->words[place.word]]
                                            : otherwise;
}

const char *arg_text(const struct args *args, enum key key)
{
    return arg_text_or(args, key, NULL);
}

bool arg_is(const struct args *args, enum key key, const char *text)
{
    const char *value = arg_text(args, key);
    return value && *value == *text && strcmp(value, text) == 0;
}

bool arg_flag(const struct args *args, enum key key)
{
    return place_of(args, key).storage == AS_TRUE;
}

const struct string_list *arg_list(const struct args *args, enum key key)
{
    static const struct string_list empty;
    struct place place = place_of(args, key);
    return args && place.storage == AS_LIST ? wide_at(args->words + place.word).list : &empty;
}

int64_t arg_number(const struct args *args, enum key key)
{
    struct place place = place_of(args, key);
    if (!args || place.storage != AS_DOUBLE)
        return args && place.storage == AS_SMALL_NUMBER ? args->words[place.word] : 0;
    double number = wide_at(args->words + place.word).number;
    number = number > 0x1p37 ? 0x1p37 : number >= -0x1p37 ? number : -0x1p37;
    return (int64_t)(number + copysign(0.5, number));
}

bool string_list_has(const struct string_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

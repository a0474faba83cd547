#include "trace/read/json_args.h"

#include <stdlib.h>
#include <string.h>

enum {
    RECENT_COUNT = 256,
    RECENT_BYTES = 112
};

struct recent {
    const struct args *args;
    size_t length;
    char text[RECENT_BYTES];
};

struct args_reader {
    struct builder *builder;
    enum key keys[UINT8_MAX + 1]; /* a guess for each hash of a key's name */
    struct recent recent[RECENT_COUNT];
};

/* cJSON's hooks take no context. */
static struct arena *json_arena;

static void *json_allocate(size_t size)
{
    return arena_bytes(json_arena, size);
}

static void json_release(void *pointer)
{
    (void)pointer;
}

struct args_reader *args_reader_new(struct builder *builder, struct arena *scratch)
{
    struct args_reader *reader = memory_array(1, sizeof *reader);
    reader->builder = builder;
    json_arena = scratch;
    cJSON_InitHooks(&(cJSON_Hooks){json_allocate, json_release});
    return reader;
}

void args_reader_free(struct args_reader *reader)
{
    cJSON_InitHooks(NULL);
    json_arena = NULL;
    free(reader);
}

static enum key key_named(struct args_reader *reader, const char *name)
{
    uint8_t hash = 0;
    for (const char *letter = name; *letter; letter++)
        hash = (uint8_t)(hash * 31 + *letter);
    if (strcmp(key_names[reader->keys[hash]], name) == 0)
        return reader->keys[hash];
    for (enum key key = 0; key < KNOWN_KEYS; key++)
        if (key_names[key][0] == name[0] && strcmp(key_names[key], name) == 0)
            return reader->keys[hash] = key;
    return KNOWN_KEYS;
}

static void set_list(struct builder *builder, enum key key, const cJSON *array)
{
    const char **items = json_allocate((size_t)cJSON_GetArraySize(array) * sizeof *items);
    size_t count = 0;
    for (const cJSON *item = array->child; item; item = item->next)
        if (item->valuestring)
            items[count++] = item->valuestring;
    builder_list(builder, key, items, count);
}

void args_from_json(struct args_reader *reader, const cJSON *object)
{
    for (const cJSON *arg = object ? object->child : NULL; arg; arg = arg->next) {
        enum key key = key_named(reader, arg->string);
        if (key == KNOWN_KEYS)
            continue;
        if (arg->valuestring)
            builder_text(reader->builder, key, arg->valuestring);
        else if (cJSON_IsNumber(arg))
            builder_number(reader->builder, key, arg->valuedouble);
        else if (cJSON_IsBool(arg))
            builder_flag(reader->builder, key, cJSON_IsTrue(arg));
        else if (cJSON_IsArray(arg))
            set_list(reader->builder, key, arg);
    }
}

bool args_from_text(struct args_reader *reader, const char *text, size_t length)
{
    bool fits = length <= RECENT_BYTES;
    struct recent *recent = &reader->recent[fits ? hash_of_text(text, length) % RECENT_COUNT : 0];
    if (!fits || recent->length != length || memcmp(recent->text, text, length) != 0) {
        const char *end;
        const cJSON *object = cJSON_ParseWithLengthOpts(text, length, &end, false);
        if (!object || end != text + length)
            return false;
        args_from_json(reader, object);
        if (!fits)
            return true;
        recent->args = builder_take_args(reader->builder);
        recent->length = length;
        memcpy(recent->text, text, length);
    }
    builder_share_args(reader->builder, recent->args);
    return true;
}

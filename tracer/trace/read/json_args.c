#include "trace/read/json_args.h"

#include <string.h>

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

void cjson_use_arena(struct arena *scratch)
{
    json_arena = scratch;
    cJSON_InitHooks(scratch ? &(cJSON_Hooks){json_allocate, json_release} : NULL);
}

static enum key key_named(struct args_reader *reader, const char *name)
{
    uint8_t hash = 0;
    for (const char *letter = name; *letter; letter++)
        hash = (uint8_t)(hash * 31 + *letter);
    if (strcmp(key_names[reader->keys[hash]], name) == 0)
        return reader->keys[hash];
    enum key key = schema_find(key_names, KNOWN_KEYS, name, strlen(name));
    if (key != KNOWN_KEYS)
        reader->keys[hash] = key;
    return key;
}

static void set_list(struct builder *builder, enum key key, const cJSON *array)
{
    size_t room = (size_t)cJSON_GetArraySize(array) * sizeof(const char *);
    struct string_list *list = arena_bytes(&builder->trace->arena, sizeof *list + room);
    list->count = 0;
    for (const cJSON *item = array->child; item; item = item->next)
        if (item->valuestring)
            list->items[list->count++] = builder_intern(builder, item->valuestring);
    builder_set(builder, (struct arg){key, ARG_LIST, .list = list});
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
            builder_set(reader->builder, (struct arg){key, ARG_NUMBER, .number = arg->valuedouble});
        else if (cJSON_IsBool(arg))
            builder_set(reader->builder, (struct arg){key, ARG_FLAG, .flag = cJSON_IsTrue(arg)});
        else if (cJSON_IsArray(arg))
            set_list(reader->builder, key, arg);
    }
}

static bool args_from_any_text(struct args_reader *reader, const char *text, size_t length)
{
    const char *end;
    const cJSON *object = cJSON_ParseWithLengthOpts(text, length, &end, false);
    if (!object || end != text + length)
        return false;
    args_from_json(reader, object);
    return true;
}

bool args_add_text(struct args_reader *reader, const char *text, size_t length)
{
    if (plain_args_read(&reader->plain, reader->builder, text, length) ||
        args_from_any_text(reader, text, length))
        return true;
    builder_share_args(reader->builder, NULL);
    return false;
}

bool args_from_text(struct args_reader *reader, const char *text, size_t length)
{
    bool fits = length <= RECENT_BYTES;
    struct recent_args *recent =
        &reader->recent[fits ? hash_of_text(text, length) % RECENT_COUNT : 0];
    if (!fits || recent->length != length || memcmp(recent->text, text, length) != 0) {
        if (!args_add_text(reader, text, length))
            return false;
        if (!fits)
            return true;
        recent->args = builder_take_args(reader->builder);
        recent->length = length;
        memcpy(recent->text, text, length);
    }
    builder_share_args(reader->builder, recent->args);
    return true;
}

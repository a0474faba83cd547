#include "ebpf/python/remote.h"

#include <stdlib.h>
#include <string.h>

#include "ebpf/python/process.h"
#include "ebpf/spans/event.h"

enum {
    MOST_INTERPRETERS = 1024,
    MOST_ITEMS = 200000
};

struct remote remote_of(const struct located *python, struct strings *strings)
{
    const struct interpreter *known = &python->binary->interpreter;
    return (struct remote){python->pid, &known->layout, known->runtime + python->bias, strings};
}

static uint64_t member(const struct remote *remote, uint64_t object, int offset)
{
    return process_word(remote->pid, object + remote->layout->header + offset);
}

/* New interpreters go at the front of the list. */
uint64_t remote_main_interpreter(const struct remote *remote)
{
    uint64_t last = 0;
    uint64_t next =
        process_word(remote->pid, remote->runtime + remote->layout->runtime_interpreters);
    for (int i = 0; next && i < MOST_INTERPRETERS; i++) {
        last = next;
        next = process_word(remote->pid, last + remote->layout->interpreter_next);
    }
    return last;
}

uint64_t remote_modules(const struct remote *remote)
{
    return process_word(remote->pid,
                        remote_main_interpreter(remote) + remote->layout->interpreter_modules);
}

static bool remote_is_a(const struct remote *remote, uint64_t object, int type_bit)
{
    return (member(remote, member(remote, object, OBJECT_TYPE), TYPE_FLAGS) >> type_bit) & 1;
}

const char *remote_str(const struct remote *remote, uint64_t str)
{
    const struct layout *layout = remote->layout;
    if (!remote_is_a(remote, str, TYPE_IS_STR))
        return NULL;
    uint64_t length = member(remote, str, SEQUENCE_LENGTH);
    uint64_t state = member(remote, str, STR_STATE) >> layout->str_kind_shift;
    uint64_t width = state & STR_WIDTH_MASK;
    uint64_t data = str + (state & STR_ASCII ? layout->str_ascii_data : layout->str_compact_data);
    uint32_t characters[TEXT_MOST_CHARACTERS];
    if (!(state & STR_COMPACT) || length > TEXT_MOST_CHARACTERS ||
        (width != TEXT_LATIN1 && width != TEXT_UCS2 && width != TEXT_UCS4) ||
        process_read_some(remote->pid, data, characters, length * width) != length * width)
        return NULL;
    return intern_text(remote->strings, (struct text){characters, length, width}, false);
}

static void add_item(const struct remote *remote, struct remote_items *result, uint64_t key,
                     uint64_t value)
{
    struct remote_item item = {key ? remote_str(remote, key) : NULL, value};
    if (item.key)
        APPEND(result->items, result->count, item);
}

struct remote_items remote_dict(const struct remote *remote, uint64_t dict)
{
    struct remote_items result = {0};
    struct raw_keys raw;
    uint64_t keys = member(remote, dict, DICT_KEYS);
    if (!remote_is_a(remote, dict, TYPE_IS_DICT) || member(remote, dict, DICT_VALUES) ||
        process_read_some(remote->pid, keys, &raw, sizeof raw) != sizeof raw)
        return result;
    struct dict_shape shape;
    dict_shape_decode(&shape, remote->layout, keys, &raw);
    if (shape.entry_count == 0 || shape.entry_count > MOST_ITEMS)
        return result;
    /* In one read, since the process frees the entries whenever the dict grows. */
    uint64_t *words = memory_array(shape.entry_count, shape.entry_bytes);
    process_read_some(remote->pid, shape.first_key, words,
                      (shape.entry_count - 1) * shape.entry_bytes + 16);
    for (size_t i = 0, stride = shape.entry_bytes / 8; i < shape.entry_count; i++)
        add_item(remote, &result, words[i * stride], words[i * stride + 1]);
    free(words);
    return result;
}

struct remote_items remote_list(const struct remote *remote, uint64_t list)
{
    struct remote_items result = {0};
    if (!remote_is_a(remote, list, TYPE_IS_LIST))
        return result;
    uint64_t count = member(remote, list, SEQUENCE_LENGTH),
             items = member(remote, list, LIST_ITEMS);
    for (uint64_t i = 0; i < count && i < MOST_ITEMS; i++)
        add_item(remote, &result, process_word(remote->pid, items + 8 * i), 0);
    return result;
}

static uint64_t value_of(struct remote_items dict, const char *key)
{
    for (size_t i = 0; i < dict.count; i++)
        if (strcmp(dict.items[i].key, key) == 0)
            return dict.items[i].value;
    return 0;
}

uint64_t remote_global(const struct remote *remote, struct remote_items modules, const char *module,
                       const char *name)
{
    struct remote_items globals =
        remote_dict(remote, member(remote, value_of(modules, module), MODULE_DICT));
    uint64_t value = value_of(globals, name);
    free(globals.items);
    return value;
}

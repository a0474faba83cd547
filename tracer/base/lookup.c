#include "base/lookup.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 64
};

struct lookup_entry {
    struct lookup_key key;
    void *value;
};

struct interned {
    const char *text;
    uint32_t length, hash;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

static struct lookup_entry *entry_for(const struct lookup *lookup, struct lookup_key key)
{
    for (size_t i = mix(mix(mix(0, key.first), key.second), key.third);; i++) {
        struct lookup_entry *entry = &lookup->entries[i & (lookup->capacity - 1)];
        if (!entry->value || (entry->key.first == key.first && entry->key.second == key.second &&
                              entry->key.third == key.third))
            return entry;
    }
}

void *lookup_get(const struct lookup *lookup, struct lookup_key key)
{
    return lookup->count ? entry_for(lookup, key)->value : NULL;
}

void lookup_put(struct lookup *lookup, struct lookup_key key, void *value)
{
    if (4 * lookup->count >= 3 * lookup->capacity) {
        struct lookup old = *lookup;
        lookup->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
        lookup->entries = memory_array(lookup->capacity, sizeof *lookup->entries);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].value)
                *entry_for(lookup, old.entries[i].key) = old.entries[i];
        free(old.entries);
    }
    struct lookup_entry *entry = entry_for(lookup, key);
    lookup->count += !entry->value;
    *entry = (struct lookup_entry){key, value};
}

void lookup_free(struct lookup *lookup)
{
    free(lookup->entries);
    *lookup = (struct lookup){0};
}

uint32_t hash_of_text(const char *text, size_t length)
{
    uint64_t hash = length, word;
    size_t i = 0;
    for (; i + sizeof word <= length; i += sizeof word) {
        memcpy(&word, text + i, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; i < length; i++)
        word = word << 8 | (unsigned char)text[i];
    return (uint32_t)mix(mix(hash, word), 0);
}

static struct interned hashed(const char *text, size_t length)
{
    return (struct interned){text, (uint32_t)length, hash_of_text(text, length)};
}

static struct interned *slot_for(const struct strings *strings, struct interned wanted)
{
    for (size_t i = wanted.hash;; i++) {
        struct interned *slot = &strings->entries[i & (strings->capacity - 1)];
        if (!slot->text || (slot->hash == wanted.hash && slot->length == wanted.length &&
                            memcmp(slot->text, wanted.text, wanted.length) == 0))
            return slot;
    }
}

static void grow_strings(struct strings *strings)
{
    struct strings old = *strings;
    strings->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    strings->entries = memory_array(strings->capacity, sizeof *strings->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].text)
            *slot_for(strings, old.entries[i]) = old.entries[i];
    free(old.entries);
}

const char *strings_intern(struct strings *strings, const char *text, size_t length)
{
    if (2 * strings->count >= strings->capacity)
        grow_strings(strings);
    struct interned wanted = hashed(text, length);
    struct interned *slot = slot_for(strings, wanted);
    if (!slot->text) {
        uint32_t *number = arena_array(&strings->arena, sizeof *number + length + 1, 1);
        *number = (uint32_t)strings->count++;
        wanted.text = memcpy(number + 1, text, length);
        *slot = wanted;
    }
    return slot->text;
}

const char *strings_find(const struct strings *strings, const char *text, size_t length)
{
    return strings->count ? slot_for(strings, hashed(text, length))->text : NULL;
}

void strings_free(struct strings *strings)
{
    free(strings->entries);
    arena_free(&strings->arena);
    *strings = (struct strings){0};
}

#include "base/lookup.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 64
};

struct lookup_entry {
    struct lookup_key key;
    void *value;
};

/* Small, so that more of a large table stays in the processor's cache. */
struct hash_slot {
    uint32_t hash;
    uint32_t place; /* one more than the item's index, or 0 in an empty slot */
};

/* Comes just before an interned text. */
struct text_header {
    uint32_t length, number;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

/* The next slot, from `*probe` on, that is empty or has this hash. */
static struct hash_slot *next_slot(const struct hash_index *index, uint32_t hash, size_t *probe)
{
    for (;;) {
        struct hash_slot *slot = &index->slots[(*probe)++ & (index->capacity - 1)];
        if (!slot->place || slot->hash == hash)
            return slot;
    }
}

static void grow(struct hash_index *index)
{
    struct hash_index old = *index;
    index->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    index->slots = memory_array(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        size_t probe = old.slots[i].hash;
        if (!old.slots[i].place)
            continue;
        while (index->slots[probe & (index->capacity - 1)].place)
            probe++;
        index->slots[probe & (index->capacity - 1)] = old.slots[i];
    }
    free(old.slots);
}

static bool is_full(const struct hash_index *index, size_t count)
{
    return 4 * count >= 3 * index->capacity;
}

static uint32_t hash_of_key(struct lookup_key key)
{
    return (uint32_t)mix(mix(mix(0, key.first), key.second), key.third);
}

static struct hash_slot *slot_of_key(const struct lookup *lookup, struct lookup_key key,
                                     uint32_t hash)
{
    for (size_t probe = hash;;) {
        struct hash_slot *slot = next_slot(&lookup->index, hash, &probe);
        if (!slot->place)
            return slot;
        const struct lookup_key *held = &lookup->entries[slot->place - 1].key;
        if (held->first == key.first && held->second == key.second && held->third == key.third)
            return slot;
    }
}

void *lookup_get(const struct lookup *lookup, struct lookup_key key)
{
    uint32_t place = lookup->count ? slot_of_key(lookup, key, hash_of_key(key))->place : 0;
    return place ? lookup->entries[place - 1].value : NULL;
}

void lookup_put(struct lookup *lookup, struct lookup_key key, void *value)
{
    if (is_full(&lookup->index, lookup->count))
        grow(&lookup->index);
    uint32_t hash = hash_of_key(key);
    struct hash_slot *slot = slot_of_key(lookup, key, hash);
    if (slot->place) {
        lookup->entries[slot->place - 1].value = value;
        return;
    }
    APPEND(lookup->entries, lookup->count, (struct lookup_entry){key, value});
    *slot = (struct hash_slot){hash, (uint32_t)lookup->count};
}

void lookup_free(struct lookup *lookup)
{
    free(lookup->index.slots);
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

static struct hash_slot *slot_of_text(const struct strings *strings, const char *text,
                                      size_t length, uint32_t hash)
{
    for (size_t probe = hash;;) {
        struct hash_slot *slot = next_slot(&strings->index, hash, &probe);
        if (!slot->place)
            return slot;
        const void *held = strings->texts[slot->place - 1];
        if (((const struct text_header *)held)[-1].length == length &&
            memcmp(held, text, length) == 0)
            return slot;
    }
}

const char *strings_intern(struct strings *strings, const char *text, size_t length)
{
    if (is_full(&strings->index, strings->count))
        grow(&strings->index);
    uint32_t hash = hash_of_text(text, length);
    struct hash_slot *slot = slot_of_text(strings, text, length, hash);
    if (!slot->place) {
        struct text_header *header = arena_bytes(&strings->arena, sizeof *header + length + 1);
        *header = (struct text_header){(uint32_t)length, (uint32_t)strings->count};
        char *copy = memcpy(header + 1, text, length);
        copy[length] = '\0';
        APPEND(strings->texts, strings->count, copy);
        *slot = (struct hash_slot){hash, (uint32_t)strings->count};
    }
    return strings->texts[slot->place - 1];
}

const char *strings_find(const struct strings *strings, const char *text, size_t length)
{
    if (!strings->count)
        return NULL;
    uint32_t place = slot_of_text(strings, text, length, hash_of_text(text, length))->place;
    return place ? strings->texts[place - 1] : NULL;
}

void strings_free(struct strings *strings)
{
    free(strings->index.slots);
    free((void *)strings->texts);
    arena_free(&strings->arena);
    *strings = (struct strings){0};
}

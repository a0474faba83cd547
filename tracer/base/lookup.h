/* Hash tables: from a few words to a pointer, and from text to its one shared copy. */
#ifndef IMPORTTRACE_BASE_LOOKUP_H
#define IMPORTTRACE_BASE_LOOKUP_H

#include <stdint.h>

#include "base/memory.h"

/* Pointers, interned strings or numbers. Words that are left out are zero. */
struct lookup_key {
    uintptr_t first, second, third;
};

static inline struct lookup_key lookup_key_of(const void *pointer)
{
    return (struct lookup_key){.first = (uintptr_t)pointer};
}

/* Both tables keep their items in an array, in order of arrival, and find them through this. */
struct hash_index {
    struct hash_slot *slots;
    size_t capacity;
};

/* Starts as {0}. */
struct lookup {
    struct hash_index index;
    struct lookup_entry *entries;
    size_t count;
};

void *lookup_get(const struct lookup *lookup, struct lookup_key key);

/* Adds or replaces. `value` must not be NULL. */
void lookup_put(struct lookup *lookup, struct lookup_key key, void *value);

void lookup_free(struct lookup *lookup);

uint32_t hash_of_text(const char *text, size_t length);

/* Equal texts get the same pointer. Starts as {0}. */
struct strings {
    struct hash_index index;
    const char **texts; /* by strings_number */
    size_t count;
    struct arena arena;
};

const char *strings_intern(struct strings *strings, const char *text, size_t length);

/* Interned texts are numbered from 0 as they come, and each has its number just before it. An array
 * by that number is read nearly in order, where a hash table would miss the processor's cache. */
static inline uint32_t strings_number(const char *interned)
{
    return ((const uint32_t *)(const void *)interned)[-1];
}

/* NULL if the text was never interned. */
const char *strings_find(const struct strings *strings, const char *text, size_t length);

void strings_free(struct strings *strings);

#endif

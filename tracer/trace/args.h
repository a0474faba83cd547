/* The `args` of an event. docs/trace-format.md says what each key means. */
#ifndef IMPORTTRACE_TRACE_ARGS_H
#define IMPORTTRACE_TRACE_ARGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/lookup.h"
#include "trace/schema.h"

struct string_list {
    size_t count;
    const char *items[];
};

enum arg_type {
    ARG_TEXT,
    ARG_NUMBER,
    ARG_FLAG,
    ARG_LIST
};

_Static_assert(KNOWN_KEYS <= UINT8_MAX, "widen arg.key");

struct arg {
    uint8_t key;  /* an enum key */
    uint8_t type; /* an enum arg_type */
    union {
        const char *text;
        double number;
        bool flag;
        const struct string_list *list;
    };
};

/* Packed: see args.c. NULL stands for none. */
struct args;

/* The sets of keys that the args of one trace share. Starts as {0}. */
struct arg_layouts {
    struct strings signatures;
    const struct arg_layout **items; /* by the number of the signature */
    size_t count;
    struct arena arena;
};

/* No key may come twice, and each text must be interned in `strings`, which must not move. */
const struct args *args_pack(struct arena *arena, struct arg_layouts *layouts,
                             const struct strings *strings, const struct arg *items, size_t count);

void arg_layouts_free(struct arg_layouts *layouts);

/* Copies the lists too. The texts and the layout stay the trace's. */
const struct args *args_copy(struct arena *arena, const struct args *args);

/* The key must have a text already, and the new one must be interned in the same strings. */
void arg_replace_text(struct args *args, enum key key, const char *text);

/* In the order in which they were packed. */
size_t args_count(const struct args *args);
struct arg args_at(const struct args *args, size_t index);

/* NULL if the key is absent. The result lasts until the end of the caller's block. */
#define arg_find(args, key) arg_unpack((args), (key), &(struct arg){0})
const struct arg *arg_unpack(const struct args *args, enum key key, struct arg *room);

/* `args` may be NULL. A key that is absent or of another type gives NULL, 0, false or an empty
 * list. Strings are interned: within one trace, equal strings are equal pointers. */
const char *arg_text(const struct args *args, enum key key);
const char *arg_text_or(const struct args *args, enum key key, const char *otherwise);
bool arg_is(const struct args *args, enum key key, const char *text);
bool arg_flag(const struct args *args, enum key key);
const struct string_list *arg_list(const struct args *args, enum key key);

/* Rounded, and kept within 2^37 of zero so that no sum over a trace overflows. */
int64_t arg_number(const struct args *args, enum key key);

bool string_list_has(const struct string_list *list, const char *text);

#endif

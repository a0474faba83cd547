/* The `args` of an event. docs/trace-format.md says what each key means. */
#ifndef IMPORTTRACE_TRACE_ARGS_H
#define IMPORTTRACE_TRACE_ARGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

_Static_assert(KNOWN_KEYS <= UINT8_MAX, "widen arg.key and args.count");

/* Packed, since these are a quarter of a large trace's memory. */
struct __attribute__((packed)) arg {
    uint8_t key;  /* an enum key */
    uint8_t type; /* an enum arg_type */
    union {
        const char *text;
        double number;
        bool flag;
        const struct string_list *list;
    };
};

struct args {
    uint8_t count;
    struct arg items[];
};

/* `args` may be NULL. A key that is absent or of another type gives NULL, 0, false or an empty
 * list. Strings are interned: within one trace, equal strings are equal pointers. */
const struct arg *arg_find(const struct args *args, enum key key);
const char *arg_text(const struct args *args, enum key key);
const char *arg_text_or(const struct args *args, enum key key, const char *otherwise);
bool arg_is(const struct args *args, enum key key, const char *text);
bool arg_flag(const struct args *args, enum key key);
const struct string_list *arg_list(const struct args *args, enum key key);

/* Rounded, and kept within 2^37 of zero so that no sum over a trace overflows. */
int64_t arg_number(const struct args *args, enum key key);

bool string_list_has(const struct string_list *list, const char *text);

#endif

/* Turns the JSON of an event's args into the model's. */
#ifndef IMPORTTRACE_TRACE_READ_JSON_ARGS_H
#define IMPORTTRACE_TRACE_READ_JSON_ARGS_H

#include <cjson/cJSON.h>

#include "trace/read/plain_args.h"

enum {
    RECENT_COUNT = 256,
    RECENT_BYTES = 112
};

/* Start with {.builder}. */
struct args_reader {
    struct builder *builder;
    enum key keys[UINT8_MAX + 1]; /* a guess for each hash of a key's name */
    struct plain_args plain;
    struct recent_args {
        const struct args *args;
        size_t length;
        char text[RECENT_BYTES];
    } recent[RECENT_COUNT];
};

/* Makes cJSON allocate from `scratch`, which spares it many malloc calls an event. NULL undoes it.
 */
void cjson_use_arena(struct arena *scratch);

/* Sets the members of `object`, which may be NULL, as args on the builder. */
void args_from_json(struct args_reader *reader, const cJSON *object);

/* The same from text. If that is not exactly one object, gives false and leaves no args set. */
bool args_add_text(struct args_reader *reader, const char *text, size_t length);

/* The same, for all of an event's args. Neighbouring events often have the same ones, so recent
 * ones are remembered and shared. */
bool args_from_text(struct args_reader *reader, const char *text, size_t length);

#endif

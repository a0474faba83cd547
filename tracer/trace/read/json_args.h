/* Turns the JSON of an event's args into the model's. */
#ifndef IMPORTTRACE_TRACE_READ_JSON_ARGS_H
#define IMPORTTRACE_TRACE_READ_JSON_ARGS_H

#include <cjson/cJSON.h>

#include "trace/read/builder.h"

/* While one exists, cJSON allocates from `scratch`, which spares it many malloc calls an event. */
struct args_reader *args_reader_new(struct builder *builder, struct arena *scratch);

void args_reader_free(struct args_reader *reader);

/* Sets them on the builder. `object` may be NULL. */
void args_from_json(struct args_reader *reader, const cJSON *object);

/* The same, unless `text` is not exactly one object. Neighbouring events often have the same args,
 * so recent ones are remembered and shared. */
bool args_from_text(struct args_reader *reader, const char *text, size_t length);

#endif

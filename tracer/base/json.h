/* Streams JSON. Pass a `key` inside an object, and NULL in an array or at the top:
 *
 *     struct json json = json_start(out.stream);
 *     json_string(&json, "name", name);
 *     json_end(&json);
 */
#ifndef IMPORTTRACE_BASE_JSON_H
#define IMPORTTRACE_BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json {
    FILE *stream;
    bool embedded; /* for a <script> element: no white space, and "<" is escaped */

    unsigned depth;  /* at most 63 */
    uint64_t arrays; /* a bit for each depth */
    bool has_members;
};

/* Starts the outermost object. */
struct json json_start(FILE *stream);

void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);

/* Closes the innermost object or array. */
void json_end(struct json *json);

/* NULL gives null. */
void json_string(struct json *json, const char *key, const char *value);
void json_strings(struct json *json, const char *key, const char *const *items, size_t count);
void json_integer(struct json *json, const char *key, int64_t value);
void json_number(struct json *json, const char *key, double value);
void json_boolean(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

/* Exact, with up to three decimals. Name the key ..._us. */
void json_microseconds(struct json *json, const char *key, int64_t nanoseconds);

#endif

#include "trace/read/splitter.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    CHUNK_BYTES = 64 * 1024
};

static const char whitespace[] = " \t\r\n";

static size_t newlines_before_position(const struct splitter *splitter)
{
    size_t count = 0;
    const char *end = splitter->buffer + splitter->position;
    for (const char *at = splitter->buffer; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        count++;
    return count;
}

/* Keeps what follows `position` and reads on. A NUL follows the data. */
static bool refill(struct splitter *splitter)
{
    splitter->discarded_lines += newlines_before_position(splitter);
    splitter->filled -= splitter->position;
    if (splitter->position)
        memmove(splitter->buffer, splitter->buffer + splitter->position, splitter->filled);
    splitter->discarded += splitter->position;
    splitter->position = 0;
    size_t added = fread(splitter->buffer + splitter->filled, 1, CHUNK_BYTES, splitter->stream);
    splitter->filled += added;
    splitter->buffer[splitter->filled] = '\0';
    return added > 0;
}

static void enter_wrapper(struct splitter *splitter)
{
    static const char key[] = "\"traceEvents\"";
    const char *text = splitter->buffer + splitter->position;
    text += strspn(text, whitespace);
    if (*text != '{' || !(text = strstr(text, key)))
        return;
    text += strlen(key);
    text += strspn(text, whitespace);
    if (*text == ':') {
        splitter->wrapped = true;
        splitter->position = (size_t)(text + 1 - splitter->buffer);
    }
}

void splitter_start(struct splitter *splitter, FILE *stream)
{
    *splitter = (struct splitter){
        .stream = stream, .buffer = memory_checked(malloc(EVENT_MOST_BYTES + CHUNK_BYTES + 1))};
    refill(splitter);
    if (strncmp(splitter->buffer, "\xEF\xBB\xBF", 3) == 0)
        splitter->position = 3;
    enter_wrapper(splitter);
}

static enum split scan_event(struct splitter *splitter)
{
    bool in_string = false;
    unsigned depth = 0;
    size_t i = 0;
    do {
        const char *text = splitter->event = splitter->buffer + splitter->position;
        size_t available = splitter->length = splitter->filled - splitter->position;
        for (; i < available; i++) {
            if (in_string) {
                i += strcspn(text + i, "\"\\");
                if (i == available)
                    break;
                in_string = text[i] != '"';
                i += text[i] == '\\';
            } else if (text[i] == '"') {
                in_string = true;
            } else if (text[i] == '{' || text[i] == '[') {
                if (++depth > EVENT_MOST_NESTING)
                    return SPLIT_TOO_DEEP;
            } else if ((text[i] == '}' || text[i] == ']') && --depth == 0) {
                splitter->length = i + 1;
                return splitter->length > EVENT_MOST_BYTES ? SPLIT_TOO_LONG : SPLIT_EVENT;
            }
        }
        if (available > EVENT_MOST_BYTES)
            return SPLIT_TOO_LONG;
    } while (refill(splitter));
    splitter->event = splitter->buffer;
    return SPLIT_TORN;
}

enum split splitter_next(struct splitter *splitter)
{
    bool first = !splitter->event;
    splitter->position += splitter->length;
    splitter->length = 0;
    for (; splitter->position < splitter->filled || refill(splitter); splitter->position++) {
        char next = splitter->buffer[splitter->position];
        if (next == '{')
            return scan_event(splitter);
        if (next == ']' && splitter->wrapped)
            break;
        if (first && splitter->discarded > EVENT_MOST_BYTES)
            return SPLIT_STRAY_TEXT;
        /* NUL passes too: a machine that crashes can leave a run of them at the end of a file. */
        if (!strchr(",\n\r[] \t", next) || (!next && !splitter->discarded && !splitter->position))
            return SPLIT_STRAY_TEXT;
    }
    return SPLIT_END;
}

const char *splitter_peek_line(struct splitter *splitter, size_t *length)
{
    splitter->position += splitter->length;
    splitter->length = 0;
    if (splitter->filled - splitter->position < CHUNK_BYTES / 2 && !feof(splitter->stream))
        refill(splitter);
    const char *line = splitter->buffer + splitter->position;
    if (*line++ != '\n')
        return NULL;
    const char *end = memchr(line, '\n', (size_t)(splitter->buffer + splitter->filled - line));
    *length = end ? (size_t)(end - line) : 0;
    return end ? line : NULL;
}

void splitter_take_line(struct splitter *splitter, size_t length)
{
    splitter->position++;
    splitter->length = length;
}

size_t splitter_line(const struct splitter *splitter)
{
    return 1 + splitter->discarded_lines + newlines_before_position(splitter);
}

void splitter_free(struct splitter *splitter)
{
    free(splitter->buffer);
}

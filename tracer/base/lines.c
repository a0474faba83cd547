#include "base/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    LINE_MOST_BYTES = 4 * 1024 * 1024
};

static void store(struct lines *lines, size_t index, char byte)
{
    if (index == lines->capacity) {
        lines->capacity = 2 * lines->capacity + BUFSIZ;
        lines->buffer = memory_checked(realloc(lines->buffer, lines->capacity));
    }
    lines->buffer[index] = byte;
}

char *lines_next(struct lines *lines)
{
    lines->number++;
    size_t length = 0;
    int next;
    while ((next = getc_unlocked(lines->stream)) != EOF && next != '\n' && next != '\r') {
        if (length == LINE_MOST_BYTES) {
            lines->problem = "the line is longer than 4 MiB, which is the limit";
            return NULL;
        }
        store(lines, length++, (char)next);
    }
    int following = next == '\r' ? getc_unlocked(lines->stream) : '\n';
    if (following != '\n')
        ungetc(following, lines->stream);
    if (ferror(lines->stream))
        lines->problem = strerror(errno);
    if (lines->problem || (next == EOF && !length))
        return NULL;
    store(lines, length, '\0');
    lines->bytes += (int64_t)length + 1;
    size_t mark = strncmp(lines->buffer, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    lines->length = length - mark;
    return lines->buffer + mark;
}

char *lines_skip_blanks(char *text)
{
    for (text += strspn(text, " \t"); strncmp(text, "\xC2\xA0", 2) == 0;)
        text += 2 + strspn(text + 2, " \t");
    return text;
}

void lines_free(struct lines *lines)
{
    free(lines->buffer);
}

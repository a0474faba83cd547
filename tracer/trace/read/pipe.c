#include "trace/read/pipe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/memory.h"
#include "trace/read/splitter.h"

/* Room for the blanks before a first event, the event, and what is read ahead. */
enum {
    KEPT_BYTES = 3 * EVENT_MOST_BYTES
};

static ssize_t read_pipe(void *cookie, char *buffer, size_t size)
{
    struct pipe_reader *reader = cookie;
    if (reader->position < reader->received) {
        size = MIN(size, (size_t)(reader->received - reader->position));
        memcpy(buffer, reader->start + reader->position, size);
        reader->position += (int64_t)size;
        return (ssize_t)size;
    }
    ssize_t length = read(reader->source, buffer, size);
    if (length <= 0)
        return length;
    if (reader->received + length <= KEPT_BYTES)
        memcpy(reader->start + reader->received, buffer, (size_t)length);
    reader->position = reader->received += length;
    if (reader->received <= reader->most_bytes)
        return length;
    errno = EFBIG;
    return -1;
}

// NOLINTNEXTLINE(readability-non-const-parameter): fopencookie sets the type
static int seek_pipe(void *cookie, off64_t *offset, int whence)
{
    struct pipe_reader *reader = cookie;
    if (whence != SEEK_SET || *offset > reader->received || reader->received > KEPT_BYTES) {
        errno = ESPIPE;
        return -1;
    }
    reader->position = *offset;
    return 0;
}

static int close_pipe(void *cookie)
{
    free(((struct pipe_reader *)cookie)->start);
    return 0;
}

FILE *pipe_open(struct pipe_reader *reader)
{
    reader->start = memory_checked(malloc(KEPT_BYTES));
    cookie_io_functions_t functions = {.read = read_pipe, .seek = seek_pipe, .close = close_pipe};
    return memory_checked(fopencookie(reader, "r", functions));
}

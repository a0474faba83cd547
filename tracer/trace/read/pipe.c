#include "trace/read/pipe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "trace/read/splitter.h"

/* Room for the blanks before a first event, the event, and what is read ahead. */
enum {
    KEPT_BYTES = 3 * EVENT_MOST_BYTES
};

bool file_is_gzip(int file)
{
    char start[2];
    return pread(file, start, sizeof start, 0) == sizeof start && memcmp(start, "\x1F\x8B", 2) == 0;
}

static ssize_t unpack(struct pipe_reader *reader, char *buffer, size_t size)
{
    int length = gzread(reader->unpacker, buffer, (unsigned)MIN(size, EVENT_MOST_BYTES)), code;
    gzerror(reader->unpacker, &code);
    reader->truncated |= code == Z_BUF_ERROR;
    reader->damaged |= code == Z_DATA_ERROR;
    return length;
}

static ssize_t read_pipe(void *cookie, char *buffer, size_t size)
{
    struct pipe_reader *reader = cookie;
    if (reader->position < reader->received) {
        size = MIN(size, (size_t)(reader->received - reader->position));
        memcpy(buffer, reader->start + reader->position, size);
        reader->position += (int64_t)size;
        return (ssize_t)size;
    }
    ssize_t length = unpack(reader, buffer, size);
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
    struct pipe_reader *reader = cookie;
    gzclose(reader->unpacker);
    free(reader->start);
    return 0;
}

FILE *pipe_open(struct pipe_reader *reader)
{
    reader->start = memory_checked(malloc(KEPT_BYTES));
    reader->unpacker = memory_checked(gzdopen(dup(reader->source), "r"));
    cookie_io_functions_t functions = {.read = read_pipe, .seek = seek_pipe, .close = close_pipe};
    return memory_checked(fopencookie(reader, "r", functions));
}

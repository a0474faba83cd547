#include "timeline/writer.h"

#include <string.h>
#include <time.h>

enum {
    FLUSH_BYTES = 32 * 1024,
    /* Room for any one piece of an event: a string with its key, or the fixed fields. */
    PIECE_BYTES = TEXT_MOST_SPELLED_BYTES + 256
};

#define PUT(out, literal) ((char *)memcpy(out, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

static uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t writer_now_ns(void)
{
    return read_clock_ns(CLOCK_MONOTONIC);
}

void writer_abandon(struct writer *writer)
{
    writer->recording = false;
    writer->cursor = writer->buffer;
    trace_file_close(&writer->file);
}

void writer_flush(struct writer *writer)
{
    size_t length = (size_t)(writer->cursor - writer->buffer);
    writer->cursor = writer->buffer;
    if (!writer->recording)
        return;
    if (writer->unsealed_size)
        writer->problem = trace_file_shorten(&writer->file, writer->unsealed_size);
    writer->unsealed_size = 0;
    if (!writer->problem && length > 0)
        writer->problem = trace_file_append(&writer->file, writer->buffer, length);
    if (writer->problem)
        writer_abandon(writer);
}

static char *room_for_piece(struct writer *writer)
{
    if (writer->cursor > writer->buffer + sizeof writer->buffer - PIECE_BYTES)
        writer_flush(writer);
    return writer->cursor;
}

/* printf would be most of the recorder's cost. */
static char *put_digits(char *out, uint64_t value)
{
    char digits[40];
    char *end = digits + 20;
    char *start = end;
    do {
        *--start = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    memcpy(out, start, 20);
    return out + (end - start);
}

static char *put_microseconds(char *out, uint64_t nanoseconds)
{
    unsigned fraction = nanoseconds % 1000;
    out = put_digits(out, nanoseconds / 1000);
    *out++ = '.';
    *out++ = (char)('0' + fraction / 100);
    *out++ = (char)('0' + fraction / 10 % 10);
    *out++ = (char)('0' + fraction % 10);
    return out;
}

static char *put_quoted(char *out, struct text text)
{
    *out++ = '"';
    out = text_spell(out, text);
    *out++ = '"';
    return out;
}

/* Readers keep times as doubles, so the least step they can see grows with the machine's uptime. */
static uint64_t advance(struct writer *writer, struct track_clock *track, uint64_t time_ns)
{
    uint64_t earliest = track->latest_ns + 1 + (track->latest_ns >> 50);
    track->latest_ns = time_ns > earliest ? time_ns : earliest;
    if (track->latest_ns > writer->latest_ns)
        writer->latest_ns = track->latest_ns;
    return track->latest_ns;
}

static void start_event(struct writer *writer, char phase, const char *category, struct text name,
                        struct track_clock *track, uint64_t time_ns, uint64_t end_ns)
{
    char *out = PUT(room_for_piece(writer), ",{\"ph\":\"");
    *out++ = phase;
    if (category)
        out = stpcpy(PUT(out, "\",\"cat\":\""), category);
    out = put_quoted(PUT(out, "\",\"name\":"), name);
    time_ns = advance(writer, track, time_ns);
    out = put_microseconds(PUT(out, ",\"ts\":"), time_ns);
    if (phase == 'X')
        out = put_microseconds(PUT(out, ",\"dur\":"), advance(writer, track, end_ns) - time_ns);
    out = put_digits(PUT(out, ",\"pid\":"), (uint64_t)writer->pid);
    out = put_digits(PUT(out, ",\"tid\":"), track->id);
    writer->cursor = PUT(out, ",\"args\":{");
    writer->separator = 0;
}

void writer_event(struct writer *writer, char phase, enum category category, struct text name,
                  struct track_clock *track, uint64_t time_ns, uint64_t end_ns)
{
    start_event(writer, phase, category_names[category], name, track, time_ns, end_ns);
}

void writer_metadata(struct writer *writer, const char *name, struct track_clock *track,
                     uint64_t time_ns)
{
    start_event(writer, 'M', NULL, text_from_string(name), track, time_ns, 0);
}

static char *start_item(struct writer *writer)
{
    char *out = room_for_piece(writer);
    if (writer->separator)
        *out++ = writer->separator;
    writer->separator = ',';
    return out;
}

static char *start_member(struct writer *writer, const char *key)
{
    char *out = start_item(writer);
    *out++ = '"';
    return PUT(mempcpy(out, key, strlen(key)), "\":");
}

void writer_text(struct writer *writer, const char *key, struct text value)
{
    if (value.data)
        writer->cursor = put_quoted(start_member(writer, key), value);
}

void writer_string(struct writer *writer, const char *key, const char *value)
{
    writer_text(writer, key, text_from_string(value));
}

void writer_integer(struct writer *writer, const char *key, int64_t value)
{
    char *out = start_member(writer, key);
    if (value < 0)
        *out++ = '-';
    writer->cursor = put_digits(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void writer_microseconds(struct writer *writer, const char *key, uint64_t nanoseconds)
{
    writer->cursor = put_microseconds(start_member(writer, key), nanoseconds);
}

void writer_boolean(struct writer *writer, const char *key, bool value)
{
    char *out = start_member(writer, key);
    writer->cursor = value ? PUT(out, "true") : PUT(out, "false");
}

void writer_flag(struct writer *writer, const char *key, bool value)
{
    if (value)
        writer_boolean(writer, key, true);
}

void writer_list(struct writer *writer, const char *key)
{
    writer->cursor = PUT(start_member(writer, key), "[");
    writer->separator = 0;
}

void writer_item(struct writer *writer, struct text value)
{
    if (value.data)
        writer->cursor = put_quoted(start_item(writer), value);
}

void writer_list_done(struct writer *writer)
{
    writer->cursor = PUT(room_for_piece(writer), "]");
    writer->separator = ',';
}

void writer_done(struct writer *writer)
{
    writer->cursor = PUT(room_for_piece(writer), "}}\n");
    size_t buffered = (size_t)(writer->cursor - writer->buffer);
    if (writer->recording && (uint64_t)writer->file.size + buffered >= writer->limit_bytes) {
        writer->reached_limit = true;
        writer_close(writer, "size-limit");
    } else if (buffered >= FLUSH_BYTES) {
        writer_flush(writer);
    }
}

bool writer_open(struct writer *writer, const char *destination, pid_t pid, enum claim claim,
                 uint64_t limit_bytes, const char *recorder, uint64_t now_ns)
{
    memset(writer, 0, offsetof(struct writer, buffer));
    writer->pid = pid;
    writer->limit_bytes = limit_bytes;
    writer->cursor = writer->buffer;
    writer->problem = trace_file_create(&writer->file, destination, pid, claim);
    writer->recording = !writer->problem;

    writer_metadata(writer, META_HEADER, &(struct track_clock){.id = (uint32_t)pid}, now_ns);
    writer->buffer[0] = '[';
    writer_integer(writer, "format", TRACE_FORMAT);
    writer_string(writer, "recorder", recorder);
    writer_string(writer, "version", IMPORTTRACE_VERSION);
    /* Milliseconds written as if they were nanoseconds come out as seconds with a fraction. */
    writer_microseconds(writer, "start_time", read_clock_ns(CLOCK_REALTIME) / 1000000);
    return writer->recording;
}

void writer_seal(struct writer *writer, const char *reason)
{
    writer_flush(writer);
    off_t size = writer->file.size;
    struct track_clock track = {(uint32_t)writer->pid, writer->latest_ns};
    writer_metadata(writer, META_END, &track, writer_now_ns());
    writer_string(writer, "reason", reason);
    writer->cursor = PUT(writer->cursor, "}}\n]\n");
    writer_flush(writer);
    writer->unsealed_size = size;
}

void writer_close(struct writer *writer, const char *reason)
{
    writer_seal(writer, reason);
    writer_abandon(writer);
}

#include "trace/write/writer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "trace/rows.h"
#include "trace/write/disk_room.h"
#include "trace/write/pieces.h"
#include "trace/write/redact.h"
#include "trace/write/turns.h"

#define CLOSING "]\n"

enum {
    FLUSH_BYTES = 32 * 1024,
    /* Other processes write to the disk too, so its room is not taken on trust for long. */
    MOST_UNCHECKED_BYTES = 128 * 1024,
    /* Room for any one piece of an event: a string with its key, and the fixed fields. */
    PIECE_BYTES = TEXT_MOST_SPELLED_BYTES + 512
};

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
    writer->recording = writer->rows_open = false;
    writer->cursor = writer->buffer;
    trace_file_close(&writer->file);
}

/* Takes a turn at the file, and removes its ending so that events can follow. If we wrote last, our
 * whole provisional ending goes. If another process has written since, only the final bracket
 * does. */
static const char *take_file(struct writer *writer)
{
    struct trace_file *file = &writer->file;
    off_t left_at = file->size, unsealed_size = writer->unsealed_size;
    writer->unsealed_size = 0;
    const char *problem = turns_take(file);
    if (problem || !file->closed)
        return problem;
    file->closed = false;
    bool ours = unsealed_size && file->size == left_at;
    return trace_file_shorten(file, ours ? unsealed_size : file->size - (off_t)strlen(CLOSING));
}

/* So that an event needs a single comparison for all that check_limits looks at. */
static void plan_check(struct writer *writer)
{
    uint64_t due_size = MIN(writer->limit_bytes, writer->check_room_at);
    uint64_t bytes = due_size - MIN(due_size, (uint64_t)writer->file.size);
    writer->due_at = writer->buffer + (writer->file.has_turn ? 0 : MIN(bytes, FLUSH_BYTES));
}

static void write_out(struct writer *writer, const char *bytes, size_t length, bool closes)
{
    if (!writer->recording || (!length && !writer->unsealed_size))
        return;
    writer->problem = take_file(writer);
    if (!writer->problem && length > 0)
        writer->problem = trace_file_append(&writer->file, bytes, length);
    writer->file.closed = closes && !writer->problem;
    /* No other process may write in the middle of a line. */
    if (writer->problem || !length || bytes[length - 1] == '\n')
        turns_give(&writer->file);
    if (writer->problem)
        writer_abandon(writer);
    plan_check(writer);
}

static void end_line_of_rows(struct writer *writer)
{
    if (writer->rows_open)
        writer->cursor = PUT(writer->cursor, "]}}\n");
    writer->rows_open = false;
}

/* Unlike writer_flush, this may be in the middle of an event. */
__attribute__((noinline)) static void empty_buffer(struct writer *writer)
{
    struct writer *target = writer->draft_of;
    if (target && !writer->is_kept)
        return;
    size_t length = (size_t)(writer->cursor - writer->buffer);
    writer->cursor = writer->buffer;
    if (target)
        writer_flush(target);
    if (target && target->latest_ns < writer->latest_ns)
        target->latest_ns = writer->latest_ns;
    write_out(target ? target : writer, writer->buffer, length, false);
}

void writer_flush(struct writer *writer)
{
    end_line_of_rows(writer);
    empty_buffer(writer);
}

void writer_start_draft(struct writer *draft, struct writer *writer)
{
    memset(draft, 0, offsetof(struct writer, file));
    draft->pid = writer->pid;
    draft->latest_ns = writer->latest_ns;
    draft->cursor = draft->due_at = draft->buffer;
    draft->draft_of = writer;
}

void writer_keep_draft(struct writer *draft)
{
    draft->is_kept = true;
    writer_flush(draft);
}

INLINED char *room_for_piece(struct writer *writer)
{
    if (writer->cursor > writer->buffer + sizeof writer->buffer - PIECE_BYTES) {
        writer->is_kept = true;
        empty_buffer(writer);
    }
    return writer->cursor;
}

INLINED static char *put_verbatim(char *out, struct text text)
{
    return PUT(text_spell(PUT(out, "\""), text), "\"");
}

SELDOM static char *put_without_urls(char *out, struct text text)
{
    char *whole = text_to_string(text), *shown = redact_urls(whole);
    out = put_verbatim(out, text_from_string(shown ?: REDACTED));
    free(shown);
    free(whole);
    return out;
}

/* With an importer for URLs, any entry of sys.path, origin or file name may be one. */
SELDOM static char *put_unusual(char *out, struct text text)
{
    return text.layout > TEXT_LATIN1 || redact_may_be_url(text.data, text.length)
               ? put_without_urls(out, text)
               : put_verbatim(out, text);
}

__attribute__((noinline)) char *put_quoted(char *out, struct text text)
{
    char *end = text_copy_plain(PUT(out, "\""), text);
    return end ? PUT(end, "\"") : put_unusual(out, text);
}

static char *put_fragment(char *out, const struct fragment *fragment)
{
    return (char *)memcpy(out, fragment->bytes, sizeof fragment->bytes) + fragment->length;
}

static void keep_fragment(struct fragment *fragment, const char *end, uint64_t made_for)
{
    fragment->length = (uint64_t)(end - fragment->bytes);
    fragment->made_for = made_for;
}

static char *put_time(struct writer *writer, char *out, uint64_t time_ns)
{
    struct fragment *whole = &writer->millisecond;
    uint64_t milliseconds = time_ns / 1000000;
    unsigned rest = time_ns % 1000000;
    if (!milliseconds)
        return put_microseconds(out, time_ns);
    if (whole->made_for != milliseconds)
        keep_fragment(whole, put_digits(whole->bytes, milliseconds), milliseconds);
    out = put_three_digits(put_fragment(out, whole), rest / 1000);
    return put_three_digits(PUT(out, "."), rest % 1000);
}

static char *put_track(struct writer *writer, char *out, uint32_t id)
{
    struct fragment *track = &writer->track;
    if (track->made_for != id || !id) {
        char *end = put_digits(PUT(track->bytes, ",\"pid\":"), (uint32_t)writer->pid);
        keep_fragment(track, PUT(put_digits(PUT(end, ",\"tid\":"), id), ",\"args\":"), id);
    }
    return put_fragment(out, track);
}

/* Readers keep times as doubles, whose precision falls as the machine's uptime grows, so the
 * smallest step grows with it. */
uint64_t advance_clock(struct writer *writer, struct track_clock *track, uint64_t time_ns)
{
    uint64_t earliest = track->latest_ns + 1 + (track->latest_ns >> 50);
    track->latest_ns = time_ns > earliest ? time_ns : earliest;
    if (track->latest_ns > writer->latest_ns)
        writer->latest_ns = track->latest_ns;
    return track->latest_ns;
}

/* An opening is the fixed text of an event between the value of "ph" and the value of "name". */
#define FRAGMENT(literal)                                                                          \
    {                                                                                              \
        literal, sizeof(literal) - 1, 0                                                            \
    }
#define AS_OPENING(id, name) FRAGMENT("\",\"cat\":\"" name "\",\"name\":"),
static const struct fragment category_openings[] = {TRACE_CATEGORIES(AS_OPENING)};
static const struct fragment metadata_opening = FRAGMENT("\",\"name\":");

static void start_event(struct writer *writer, char phase, const struct fragment *opening,
                        struct text name, struct track_clock *track, uint64_t time_ns,
                        uint64_t end_ns)
{
    end_line_of_rows(writer);
    char *out = PUT(room_for_piece(writer), ",{\"ph\":\"");
    *out++ = phase;
    out = put_quoted(put_fragment(out, opening), name);
    time_ns = advance_clock(writer, track, time_ns);
    out = put_time(writer, PUT(out, ",\"ts\":"), time_ns);
    if (phase == 'X')
        out =
            put_microseconds(PUT(out, ",\"dur\":"), advance_clock(writer, track, end_ns) - time_ns);
    writer->cursor = put_track(writer, out, track->id);
    writer->separator = '{';
}

void writer_event(struct writer *writer, char phase, enum category category, struct text name,
                  struct track_clock *track, uint64_t time_ns, uint64_t end_ns)
{
    start_event(writer, phase, &category_openings[category], name, track, time_ns, end_ns);
}

void writer_metadata(struct writer *writer, enum metadata_kind kind, struct track_clock *track,
                     uint64_t time_ns)
{
    writer->is_kept = true;
    start_event(writer, 'M', &metadata_opening, text_from_string(metadata_names[kind]), track,
                time_ns, 0);
}

char *start_line_of_rows(struct writer *writer, struct track_clock *track, uint64_t time_ns)
{
    start_event(writer, 'M', &metadata_opening, TEXT(META_ROWS), track, time_ns, 0);
    writer->rows_open = true;
    writer->rows_site = 0;
    writer->rows_track = track->id;
    writer->rows_latest_ns = track->latest_ns;
    return PUT(writer->cursor, ROWS_START);
}

INLINED static char *start_item(struct writer *writer)
{
    char *out = room_for_piece(writer);
    *out++ = writer->separator;
    writer->separator = ',';
    return out;
}

INLINED static char *start_member(struct writer *writer, enum key key)
{
    char *out = PUT(start_item(writer), "\"");
    /* Under -std=c11 the compiler expands memcpy in place, but would call mempcpy. */
    size_t length = strlen(key_names[key]);
    return PUT((char *)memcpy(out, key_names[key], length) + length, "\":");
}

/* The opening bracket is written with the first item, so for an empty list or object it is written
 * here. */
static char *end_of_items(struct writer *writer)
{
    return writer->separator == ',' ? room_for_piece(writer) : start_item(writer);
}

INLINED void writer_text(struct writer *writer, enum key key, struct text value)
{
    if (value.data)
        writer->cursor = put_quoted(start_member(writer, key), value);
}

INLINED void writer_string(struct writer *writer, enum key key, const char *value)
{
    writer_text(writer, key, text_from_string(value));
}

INLINED void writer_integer(struct writer *writer, enum key key, int64_t value)
{
    writer->cursor = put_integer(start_member(writer, key), value);
}

void writer_microseconds(struct writer *writer, enum key key, uint64_t nanoseconds)
{
    writer->cursor = put_microseconds(start_member(writer, key), nanoseconds);
}

INLINED void writer_boolean(struct writer *writer, enum key key, bool value)
{
    char *out = start_member(writer, key);
    writer->cursor = value ? PUT(out, "true") : PUT(out, "false");
}

INLINED void writer_flag(struct writer *writer, enum key key, bool value)
{
    if (value)
        writer_boolean(writer, key, true);
}

void writer_list(struct writer *writer, enum key key)
{
    writer->cursor = start_member(writer, key);
    writer->separator = '[';
}

void writer_item(struct writer *writer, struct text value)
{
    if (value.data)
        writer->cursor = put_quoted(start_item(writer), value);
}

void writer_item_verbatim(struct writer *writer, struct text value)
{
    writer->cursor = put_verbatim(start_item(writer), value);
}

void writer_list_done(struct writer *writer)
{
    writer->cursor = PUT(end_of_items(writer), "]");
}

void writer_check_room(struct writer *writer)
{
    if (!writer->recording || !trace_file_keep_open(&writer->file))
        return;
    uint64_t room = disk_room(writer->file.descriptor.number);
    writer->check_room_at = (uint64_t)writer->file.size + MIN(room, MOST_UNCHECKED_BYTES);
    plan_check(writer);
    if (room > (uint64_t)(writer->cursor - writer->buffer))
        return;
    writer_start_seal(writer, END_SIZE_LIMIT);
    writer_string(writer, KEY_MESSAGE, PROBLEM_DISK_NEARLY_FULL);
    writer_finish_seal(writer);
    writer_abandon(writer);
    writer->problem = writer->problem ?: PROBLEM_DISK_NEARLY_FULL;
}

__attribute__((noinline)) static void end_members(struct writer *writer)
{
    char *out = end_of_items(writer);
    writer->cursor = writer->rows_open ? PUT(out, "}]") : PUT(out, "}}\n");
}

__attribute__((noinline)) static void check_limits(struct writer *writer)
{
    if (writer->draft_of) {
        if (writer->is_kept)
            writer_flush(writer);
        writer = writer->draft_of;
    }
    size_t buffered = (size_t)(writer->cursor - writer->buffer);
    if (writer->recording && (uint64_t)writer->file.size + buffered >= writer->limit_bytes) {
        writer->reached_limit = true;
        writer_close(writer, END_SIZE_LIMIT);
        return;
    }
    if ((uint64_t)writer->file.size + buffered >= writer->check_room_at)
        writer_check_room(writer);
    if (buffered >= FLUSH_BYTES || writer->file.has_turn)
        writer_flush(writer);
    plan_check(writer);
}

INLINED void writer_done(struct writer *writer)
{
    if (writer->rows_open && writer->separator != ',')
        writer->cursor[-1] = ']';
    else
        end_members(writer);
    if (writer->cursor >= writer->due_at)
        check_limits(writer);
}

bool writer_open(struct writer *writer, const char *destination, pid_t pid, enum claim claim,
                 uint64_t limit_bytes, const char *recorder, uint64_t now_ns)
{
    memset(writer, 0, offsetof(struct writer, buffer));
    writer->pid = pid;
    writer->limit_bytes = limit_bytes;
    writer->cursor = writer->due_at = writer->buffer;
    writer->problem = trace_file_create(&writer->file, destination, pid, claim);
    if (!writer->problem && !disk_room(writer->file.descriptor.number)) {
        writer->problem = PROBLEM_DISK_NEARLY_FULL;
        trace_file_close(&writer->file);
        /* Even empty files would add up. The name that the user gave may be a link. */
        if (strcmp(writer->file.path, destination) != 0)
            unlink(writer->file.path);
    }
    writer->recording = !writer->problem;

    writer_metadata(writer, METADATA_HEADER, &(struct track_clock){.id = (uint32_t)pid}, now_ns);
    writer->buffer[0] = '[';
    writer_integer(writer, KEY_FORMAT, TRACE_FORMAT);
    writer_string(writer, KEY_RECORDER, recorder);
    writer_string(writer, KEY_VERSION, IMPORTTRACE_VERSION);
    writer_flag(writer, KEY_REDACTED, true);
    writer->identity = identity_of(pid);
    writer_string(writer, KEY_IDENTITY, *writer->identity.own ? writer->identity.own : NULL);
    if (writer->identity.host_pid) {
        writer_integer(writer, KEY_HOST_PID, writer->identity.host_pid);
        writer_integer(writer, KEY_NAMESPACE_PID, writer->identity.namespace_pid);
    }
    /* start_time is in seconds, with three decimals. writer_microseconds divides by 1,000, so it is
     * given milliseconds. */
    writer_microseconds(writer, KEY_START_TIME, read_clock_ns(CLOCK_REALTIME) / 1000000);
    return writer->recording;
}

bool writer_join(struct writer *writer, struct trace_file *file)
{
    if (!trace_file_keep_open(file))
        return false;
    writer->file = *file;
    file->descriptor.open = false;
    writer->buffer[0] = ',';
    writer->problem = NULL;
    return writer->recording = writer->has_joined = true;
}

void writer_start_seal(struct writer *writer, const char *reason)
{
    writer_flush(writer);
    struct track_clock track = {(uint32_t)writer->pid, writer->latest_ns};
    writer_metadata(writer, METADATA_END, &track, writer_now_ns());
    writer_string(writer, KEY_REASON, reason);
}

void writer_finish_seal(struct writer *writer)
{
    size_t length = (size_t)(PUT(writer->cursor, "}}\n" CLOSING) - writer->buffer);
    writer->cursor = writer->buffer;
    write_out(writer, writer->buffer, length, true);
    writer->unsealed_size = writer->recording ? writer->file.size - (off_t)length : 0;
}

void writer_seal(struct writer *writer, const char *reason)
{
    writer_start_seal(writer, reason);
    writer_finish_seal(writer);
}

void writer_close(struct writer *writer, const char *reason)
{
    writer_seal(writer, reason);
    writer_abandon(writer);
}

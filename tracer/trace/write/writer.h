/* Streams events to a trace file. Uses libc only and allocates only for a URL, of which
 * it drops the credentials and query in any text. The caller serialises
 * calls. After a failure, or once the trace has ended, every call is a harmless no-op.
 *
 *     writer_event(writer, 'B', CATEGORY_MODULE, name, track, now_ns, 0);
 *     writer_string(writer, KEY_STEP, STEP_HEAD);
 *     writer_done(writer);
 */
#ifndef IMPORTTRACE_TRACE_WRITE_WRITER_H
#define IMPORTTRACE_TRACE_WRITE_WRITER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"
#include "trace/schema.h"
#include "trace/write/identity.h"
#include "trace/write/trace_file.h"

enum {
    WRITER_BUFFER_BYTES = 128 * 1024,
    WRITER_NAME_SLOTS = 4096,
    WRITER_DEFAULT_LIMIT_MB = 256
};

/* Text that many events in a row share, kept ready to be copied whole. */
struct fragment {
    char bytes[48];
    uint64_t length, made_for;
};

struct writer {
    bool recording;
    bool reached_limit;
    bool rows_open; /* the last line is one of rows, and more may join it */
    char separator; /* what precedes the next member or list item: a comma or a bracket */
    pid_t pid;
    char *cursor;
    char *due_at; /* once the cursor is here, a limit needs checking or the buffer is full */
    uint64_t latest_ns;
    uint32_t rows_track, name_count;
    uint64_t rows_latest_ns; /* the time of its last row */
    uint64_t rows_site;      /* a digest of that of the line's last import, or 0 */
    struct writer *draft_of; /* NULL unless this is a draft */
    struct fragment millisecond, track;
    const char *problem; /* why writing failed, if it did */
    uint64_t limit_bytes;
    uint64_t check_room_at; /* a size of the file */
    off_t unsealed_size;    /* where writer_seal's provisional ending starts, or 0 */
    struct identity identity;
    const struct redaction *process; /* for private_text.h; set it after writer_open */
    bool is_kept;                    /* a draft passes its events on from now */
    bool has_joined;                 /* the file is an ancestor's */
    struct trace_file file;
    uint64_t names[WRITER_NAME_SLOTS]; /* those that rows have numbered */
    char buffer[WRITER_BUFFER_BYTES];
};

/* One `tid`. The writer moves timestamps on as needed to keep them strictly rising on it. */
struct track_clock {
    uint32_t id;
    uint64_t latest_ns;
};

/* CLOCK_MONOTONIC, which is also the clock of bpf_ktime_get_ns. */
uint64_t writer_now_ns(void);

/* Creates the file (see trace_file_create) and starts the header event with its `format`,
 * `recorder`, `version` and `start_time`. Add the other members, then call writer_done. */
bool writer_open(struct writer *writer, const char *destination, pid_t pid, enum claim claim,
                 uint64_t limit_bytes, const char *recorder, uint64_t now_ns);

/* After writer_open has failed: takes over an ancestor's file, and the header goes on there. */
bool writer_join(struct writer *writer, struct trace_file *file);

/* A draft holds events back, and passes them to `writer` only if it is kept. It is kept
 * automatically when it is full, and when it is given metadata, which would not be written a second
 * time. */
void writer_start_draft(struct writer *draft, struct writer *writer);
void writer_keep_draft(struct writer *draft);

/* Starts an event. `phase` is B, E, X or i; only X uses `end_ns`. */
void writer_event(struct writer *writer, char phase, enum category category, struct text name,
                  struct track_clock *track, uint64_t time_ns, uint64_t end_ns);
void writer_metadata(struct writer *writer, enum metadata_kind kind, struct track_clock *track,
                     uint64_t time_ns);

/* Members of the event's `args`. An absent text and a false flag write nothing. */
void writer_text(struct writer *writer, enum key key, struct text value);
void writer_string(struct writer *writer, enum key key, const char *value);
void writer_integer(struct writer *writer, enum key key, int64_t value);
void writer_microseconds(struct writer *writer, enum key key, uint64_t nanoseconds);
void writer_boolean(struct writer *writer, enum key key, bool value);
void writer_flag(struct writer *writer, enum key key, bool value);
void writer_list(struct writer *writer, enum key key);
void writer_item(struct writer *writer, struct text value);
void writer_item_verbatim(struct writer *writer, struct text value); /* even if it is a URL */
void writer_list_done(struct writer *writer);

/* Completes the event or row. Ends the trace with a marker if it has reached its size limit, or the
 * disk is nearly full. */
void writer_done(struct writer *writer);

/* Between events: ends the trace now if the disk is nearly full. */
void writer_check_room(struct writer *writer);

/* Hands the buffered events to the kernel, where they survive the process. */
void writer_flush(struct writer *writer);

/* Ends the file for now, as before an exec that may fail. A later flush takes the ending back. */
void writer_seal(struct writer *writer, const char *reason);

/* The same in two steps, for an ending with more members than its reason. */
void writer_start_seal(struct writer *writer, const char *reason);
void writer_finish_seal(struct writer *writer);

void writer_close(struct writer *writer, const char *reason);

/* Lets go of the file without writing to it, as a forked child must. */
void writer_abandon(struct writer *writer);

#endif

#include "trace/write/rows.h"

#include "trace/rows.h"
#include "trace/write/pieces.h"
#include "trace/write/redact.h"

/* A slot of the table of names has the top of a name's digest, and the name's number below that. */
enum {
    NUMBER_BITS = 12
};

_Static_assert(ROWS_MOST_NAMES < 1 << NUMBER_BITS && (int)ROWS_MOST_NAMES < WRITER_NAME_SLOTS,
               "a name's number must fit its slot, and some slot must stay empty");

static uint64_t mix(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * 0x9E3779B97F4A7C15;
    return digest ^ digest >> 32;
}

static struct text read_text(const void *text)
{
    return *(const struct text *)text;
}

struct keyed_text keyed_text_of(const struct text *text)
{
    const char *bytes = text->data;
    if (!bytes)
        return NO_KEYED_TEXT;
    size_t length = (size_t)text->length * (text->layout ?: 1), i = 0;
    uint64_t key = mix(0, length << 3 | text->layout), word;
    for (; i + sizeof word <= length; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        key = mix(key, word);
    }
    for (word = 0; i < length; i++)
        word = word << 8 | (unsigned char)bytes[i];
    return (struct keyed_text){mix(key, word), text, read_text};
}

static struct text read_string(const void *string)
{
    return text_from_string(string);
}

INLINED struct keyed_text keyed_constant(const char *string)
{
    return (struct keyed_text){(uintptr_t)string, string, read_string};
}

static char *put_column(char *out, uint64_t number)
{
    return put_digits(PUT(out, ","), number);
}

static char *put_text(struct writer *writer, char *out, struct text text)
{
    if (!text.data)
        return PUT(out, ",0");
    writer->cursor = out;
    return put_quoted(PUT(room_for_piece(writer), ","), text);
}

/* A draft may be thrown away or come late, so it has no table, and spells every name. */
__attribute__((noinline)) static char *put_new_name(struct writer *writer, char *out,
                                                    struct text text, uint64_t digest, size_t slot)
{
    if (writer->draft_of || !text.data)
        return put_text(writer, out, text);
    if (writer->name_count == ROWS_MOST_NAMES) {
        memset(writer->names, 0, sizeof writer->names);
        writer->name_count = 0;
        slot = digest % WRITER_NAME_SLOTS;
    }
    writer->names[slot] = digest >> NUMBER_BITS << NUMBER_BITS | ++writer->name_count;
    return PUT(put_text(writer, put_digits(PUT(out, ",["), writer->name_count), text), "]");
}

/* The table keeps no text, so that it stays in the processor's cache. */
__attribute__((noinline)) static char *put_keyed(struct writer *writer, char *out, uint64_t key,
                                                 const void *source, text_reader *read)
{
    uint64_t digest = mix(0, key);
    size_t slot = digest % WRITER_NAME_SLOTS;
    for (; !writer->draft_of && writer->names[slot]; slot = (slot + 1) % WRITER_NAME_SLOTS)
        if (!((writer->names[slot] ^ digest) >> NUMBER_BITS))
            return put_column(out, writer->names[slot] % (1 << NUMBER_BITS));
    return put_new_name(writer, out, read(source), digest, slot);
}

INLINED static char *put_name(struct writer *writer, char *out, struct keyed_text name)
{
    return name.source ? put_keyed(writer, out, name.key, name.source, name.read) : PUT(out, ",0");
}

static bool joins_line(const struct writer *writer, const struct track_clock *track)
{
    return writer->rows_open && writer->rows_track == track->id &&
           writer->rows_latest_ns <= track->latest_ns;
}

__attribute__((noinline)) static char *start_row(struct writer *writer, enum row_kind kind,
                                                 struct track_clock *track, uint64_t time_ns)
{
    char *out;
    if (joins_line(writer, track)) {
        out = PUT(room_for_piece(writer), ",[");
        advance_clock(writer, track, time_ns);
    } else {
        out = PUT(start_line_of_rows(writer, track, time_ns), "[");
    }
    *out++ = (char)('0' + kind);
    uint64_t later_ns = track->latest_ns - writer->rows_latest_ns;
    writer->rows_latest_ns = track->latest_ns;
    return put_column(out, later_ns);
}

__attribute__((noinline)) static char *start_span(struct writer *writer, enum row_kind kind,
                                                  struct track_clock *track, uint64_t start_ns,
                                                  uint64_t end_ns)
{
    char *out = start_row(writer, kind, track, start_ns);
    start_ns = track->latest_ns;
    if (kind == ROW_RELATIVE_IMPORT || kind == ROW_NEXT_RELATIVE_IMPORT)
        advance_clock(writer, track, start_ns + RESOLVE_END_NS);
    return end_ns ? put_column(out, advance_clock(writer, track, end_ns) - start_ns)
                  : PUT(out, ",0");
}

/* writer_done takes the comma back if no member follows. */
static void end_columns(struct writer *writer, char *out)
{
    writer->cursor = PUT(out, ",");
    writer->separator = '{';
}

INLINED void rows_import(struct writer *writer, struct row_times times,
                         const struct import_row *import)
{
    bool is_relative = import->level || import->absolute.data;
    uint64_t site = (mix(import->importer.key, import->via) ^ import->file.key) | 1;
    bool is_next = joins_line(writer, times.track) && writer->rows_site == site;
    enum row_kind kind = is_next ? (is_relative ? ROW_NEXT_RELATIVE_IMPORT : ROW_NEXT_IMPORT)
                                 : (is_relative ? ROW_RELATIVE_IMPORT : ROW_IMPORT);
    char *out = start_span(writer, kind, times.track, times.start_ns, times.end_ns);
    writer->rows_site = site;
    out = put_name(writer, out, import->name);
    if (!is_next)
        out = put_name(writer, put_name(writer, out, import->importer), import->file);
    out = put_column(out, import->line > 0 ? (unsigned)import->line : 0);
    if (!is_next)
        out = put_name(writer, out, keyed_constant(via_names[import->via]));
    if (is_relative) {
        out = put_integer(PUT(out, ","), import->level);
        out = import->package_is_bad ? PUT(out, ",false") : put_name(writer, out, import->package);
        out = put_name(writer, out, keyed_constant(import->source));
        out = put_text(writer, out, import->absolute);
    }
    end_columns(writer, out);
}

void rows_fromlist(struct writer *writer)
{
    writer->separator = '[';
}

void rows_fromlist_done(struct writer *writer)
{
    writer_list_done(writer);
    end_columns(writer, writer->cursor);
}

INLINED void rows_finder(struct writer *writer, struct row_times times, struct keyed_text name,
                         const char *role, struct keyed_text module, struct keyed_text entry)
{
    char *out = start_span(writer, ROW_FINDER, times.track, times.start_ns, times.end_ns);
    out = put_name(writer, put_name(writer, out, name), keyed_constant(role));
    end_columns(writer, put_name(writer, put_name(writer, out, module), entry));
}

INLINED void rows_loader_call(struct writer *writer, struct row_times times, const char *call,
                              struct keyed_text module, struct keyed_text loader)
{
    char *out = start_span(writer, ROW_LOADER_CALL, times.track, times.start_ns, times.end_ns);
    out = put_name(writer, out, keyed_constant(call));
    end_columns(writer, put_name(writer, put_name(writer, out, module), loader));
}

/* Many files share a folder, which so gets a number. A path that may be cut or hold a URL stays
 * whole. */
static unsigned folder_length(struct text path)
{
    if (!path.data || path.layout > TEXT_LATIN1 || path.length > TEXT_MOST_CHARACTERS ||
        *(const char *)path.data != '/' || redact_may_be_url(path.data, path.length))
        return 0;
    return (unsigned)((const char *)memrchr(path.data, '/', path.length) - (const char *)path.data);
}

INLINED void rows_loader_step(struct writer *writer, struct row_times times, const char *step,
                              struct text path)
{
    struct text folder = {path.data, folder_length(path), path.layout};
    char *out = start_span(writer, folder.length ? ROW_STEP_IN_FOLDER : ROW_LOADER_STEP,
                           times.track, times.start_ns, times.end_ns);
    out = put_name(writer, out, keyed_constant(step));
    if (folder.length) {
        out = put_name(writer, out, keyed_text_of(&folder));
        path.data = (const char *)path.data + folder.length;
        path.length -= folder.length;
    }
    end_columns(writer, put_text(writer, out, path));
}

void rows_end(struct writer *writer, struct track_clock *track, uint64_t time_ns)
{
    end_columns(writer, start_row(writer, ROW_END, track, time_ns));
}

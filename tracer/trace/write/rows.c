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

/* The table keeps no text, so that it stays in the processor's cache. */
static uint64_t digest_of(struct text text)
{
    const unsigned char *bytes = text.data;
    size_t length = (size_t)text.length * (text.layout ?: 1);
    uint64_t digest = mix(0, length << 3 | text.layout), word = 0;
    if (length < sizeof(uint32_t)) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | bytes[i];
    } else if (length < sizeof word) {
        uint32_t first, last;
        memcpy(&first, bytes, sizeof first);
        memcpy(&last, bytes + length - sizeof last, sizeof last);
        word = (uint64_t)first << 32 | last;
    } else {
        for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
            memcpy(&word, bytes + i, sizeof word);
            digest = mix(digest, word);
        }
        memcpy(&word, bytes + length - sizeof word, sizeof word);
    }
    return mix(mix(digest, word), 0);
}

static void add_number(struct writer *writer, int64_t value)
{
    writer->cursor = put_integer(PUT(writer->cursor, ","), value);
}

__attribute__((noinline)) static void add_text(struct writer *writer, struct text text)
{
    char *out = PUT(room_for_piece(writer), ",");
    writer->cursor = text.data ? put_quoted(out, text) : PUT(out, "0");
}

__attribute__((noinline)) static void add_new_name(struct writer *writer, struct text text,
                                                   uint64_t digest, size_t slot)
{
    if (writer->name_count == ROWS_MOST_NAMES) {
        memset(writer->names, 0, sizeof writer->names);
        writer->name_count = 0;
        slot = digest % WRITER_NAME_SLOTS;
    }
    writer->names[slot] = digest >> NUMBER_BITS << NUMBER_BITS | ++writer->name_count;
    writer->cursor = put_digits(PUT(room_for_piece(writer), ",["), writer->name_count);
    writer->cursor = PUT(put_quoted(PUT(writer->cursor, ","), text), "]");
}

/* A draft may be thrown away or come late, so it neither gives numbers nor uses them. */
__attribute__((noinline)) static void add_name(struct writer *writer, struct text text)
{
    if (!text.data || writer->draft_of) {
        add_text(writer, text);
        return;
    }
    uint64_t digest = digest_of(text);
    size_t slot = digest % WRITER_NAME_SLOTS;
    while (writer->names[slot] && (writer->names[slot] ^ digest) >> NUMBER_BITS)
        slot = (slot + 1) % WRITER_NAME_SLOTS;
    if (writer->names[slot])
        writer->cursor =
            put_digits(PUT(writer->cursor, ","), writer->names[slot] % (1 << NUMBER_BITS));
    else
        add_new_name(writer, text, digest, slot);
}

static bool joins_line(const struct writer *writer, const struct track_clock *track)
{
    return writer->rows_open && writer->rows_track == track->id &&
           writer->rows_latest_ns <= track->latest_ns;
}

static void start_row(struct writer *writer, enum row_kind kind, struct track_clock *track,
                      uint64_t time_ns)
{
    char *out;
    if (joins_line(writer, track)) {
        out = PUT(room_for_piece(writer), ",[");
        advance_clock(writer, track, time_ns);
    } else {
        out = PUT(start_line_of_rows(writer, track, time_ns), "[");
    }
    *out++ = (char)('0' + kind);
    writer->cursor = put_digits(PUT(out, ","), track->latest_ns - writer->rows_latest_ns);
    writer->rows_latest_ns = track->latest_ns;
}

static void start_span(struct writer *writer, enum row_kind kind, struct row_times times)
{
    struct track_clock *track = times.track;
    start_row(writer, kind, track, times.start_ns);
    uint64_t start_ns = track->latest_ns;
    if (kind == ROW_RELATIVE_IMPORT || kind == ROW_NEXT_RELATIVE_IMPORT)
        advance_clock(writer, track, start_ns + RESOLVE_END_NS);
    if (times.end_ns)
        add_number(writer, (int64_t)(advance_clock(writer, track, times.end_ns) - start_ns));
    else
        writer->cursor = PUT(writer->cursor, ",0");
}

/* writer_done takes the comma back if no member follows. */
static void end_columns(struct writer *writer)
{
    writer->cursor = PUT(writer->cursor, ",");
    writer->separator = '{';
}

/* 0 for a site that is not kept. Python stores nearly every name and path at a byte a character. */
static unsigned length_to_keep(const struct import_row *import)
{
    struct text importer = import->importer, file = import->file;
    bool fits = importer.length && file.length && importer.layout == TEXT_LATIN1 &&
                file.layout == TEXT_LATIN1 &&
                (size_t)importer.length + file.length <= sizeof(struct rows_site){0}.bytes;
    return fits ? importer.length + file.length : 0;
}

static bool is_at_site(const struct import_row *import, const struct rows_site *site)
{
    return site->length && site->length == length_to_keep(import) && site->via == import->via &&
           site->importer_length == import->importer.length &&
           memcmp(site->bytes, import->importer.data, site->importer_length) == 0 &&
           memcmp(site->bytes + site->importer_length, import->file.data, import->file.length) == 0;
}

__attribute__((noinline)) static void add_site(struct writer *writer,
                                               const struct import_row *import)
{
    add_name(writer, import->importer);
    add_name(writer, import->file);
    add_number(writer, import->line > 0 ? import->line : 0);
    add_name(writer, text_from_string(via_names[import->via]));

    struct rows_site *site = &writer->rows_site;
    site->length = length_to_keep(import);
    if (!site->length)
        return;
    site->importer_length = import->importer.length;
    site->via = import->via;
    memcpy(site->bytes, import->importer.data, site->importer_length);
    memcpy(site->bytes + site->importer_length, import->file.data, import->file.length);
}

void rows_import(struct writer *writer, struct row_times times, const struct import_row *import)
{
    bool is_relative = import->level || import->absolute.data;
    bool is_next = joins_line(writer, times.track) && is_at_site(import, &writer->rows_site);
    start_span(writer,
               is_next ? (is_relative ? ROW_NEXT_RELATIVE_IMPORT : ROW_NEXT_IMPORT)
                       : (is_relative ? ROW_RELATIVE_IMPORT : ROW_IMPORT),
               times);
    add_name(writer, import->name);
    if (is_next)
        add_number(writer, import->line > 0 ? import->line : 0);
    else
        add_site(writer, import);
    if (is_relative) {
        add_number(writer, import->level);
        if (import->package_is_bad)
            writer->cursor = PUT(writer->cursor, ",false");
        else
            add_name(writer, import->package);
        add_name(writer, text_from_string(import->source));
        add_text(writer, import->absolute);
    }
    end_columns(writer);
}

void rows_fromlist(struct writer *writer)
{
    writer->separator = '[';
}

void rows_fromlist_done(struct writer *writer)
{
    writer_list_done(writer);
    end_columns(writer);
}

void rows_finder(struct writer *writer, struct row_times times, struct text name, const char *role,
                 struct text module, struct text entry)
{
    start_span(writer, ROW_FINDER, times);
    add_name(writer, name);
    add_name(writer, text_from_string(role));
    add_name(writer, module);
    add_name(writer, entry);
    end_columns(writer);
}

void rows_loader_call(struct writer *writer, struct row_times times, struct text name,
                      struct text module, struct text loader)
{
    start_span(writer, ROW_LOADER_CALL, times);
    add_name(writer, name);
    add_name(writer, module);
    add_name(writer, loader);
    end_columns(writer);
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

void rows_loader_step(struct writer *writer, struct row_times times, struct text name,
                      struct text path)
{
    unsigned folder = folder_length(path);
    start_span(writer, folder ? ROW_STEP_IN_FOLDER : ROW_LOADER_STEP, times);
    add_name(writer, name);
    if (folder) {
        add_name(writer, (struct text){path.data, folder, path.layout});
        path.data = (const char *)path.data + folder;
        path.length -= folder;
    }
    add_text(writer, path);
    end_columns(writer);
}

void rows_end(struct writer *writer, struct track_clock *track, uint64_t time_ns)
{
    start_row(writer, ROW_END, track, time_ns);
    end_columns(writer);
}

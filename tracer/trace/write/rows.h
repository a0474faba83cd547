/* Logs imports, finder calls and loader calls as rows. A row holds only what had to be read at that
 * moment, and the reader works out the rest. Nothing here knows of CPython.
 *
 * Each function starts a row. Add any other members with writer.h, then call writer_done:
 *
 *     rows_finder(writer, (struct row_times){track, start_ns}, name, ROLE_META, module, NO_TEXT);
 *     writer_done(writer);
 *     ...
 *     rows_end(writer, track, end_ns);
 *     writer_flag(writer, KEY_FOUND, true);
 *     writer_done(writer);
 */
#ifndef IMPORTTRACE_TRACE_WRITE_ROWS_H
#define IMPORTTRACE_TRACE_WRITE_ROWS_H

#include "trace/write/writer.h"

struct row_times {
    struct track_clock *track;
    uint64_t start_ns;
    uint64_t end_ns; /* 0 if the span stays open until rows_end */
};

/* Any text may be absent. */
struct import_row {
    struct text name; /* as written, without the dots of its level */
    struct text importer, file;
    int line, level;
    enum via via;

    /* The rest is for a relative import. */
    struct text package;
    bool package_is_bad; /* it is something other than a string or None */
    const char *source;
    struct text absolute; /* only if the recorder saw it, and it need not follow from the rest */
};

/* An import with an `end_ns` is a hit, unless it is given a KEY_RESULT. */
void rows_import(struct writer *writer, struct row_times times, const struct import_row *import);

/* Straight after rows_import, around a writer_item for each name of the fromlist. */
void rows_fromlist(struct writer *writer);
void rows_fromlist_done(struct writer *writer);

void rows_finder(struct writer *writer, struct row_times times, struct text name, const char *role,
                 struct text module, struct text entry);
void rows_loader_call(struct writer *writer, struct row_times times, struct text name,
                      struct text module, struct text loader);
void rows_loader_step(struct writer *writer, struct row_times times, struct text name,
                      struct text path);

/* Ends the track's innermost span, which a row must have begun. */
void rows_end(struct writer *writer, struct track_clock *track, uint64_t time_ns);

#endif

/* Logs imports, finder calls and loader calls as rows. A row holds only what had to be read at that
 * moment, and the reader works out the rest. Nothing here knows of CPython.
 *
 * Each function starts a row. Add any other members with writer.h, then call writer_done:
 *
 *     rows_finder(writer, (struct row_times){track, start_ns}, name, ROLE_META, module, entry);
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

typedef struct text text_reader(const void *source);

/* A text that rows give a number. Its key stands for it, so it is read only the first time. Texts
 * that differ must have different keys, but one text may have several. */
struct keyed_text {
    uint64_t key;
    const void *source; /* NULL if the text is absent */
    text_reader *read;
};

#define NO_KEYED_TEXT ((struct keyed_text){0})

/* Reads it all to make the key. The result points to `text`. */
struct keyed_text keyed_text_of(const struct text *text);
/* For a string that lasts as long as the process, or NULL. Its address is the key. */
struct keyed_text keyed_constant(const char *string);

/* Any text may be absent. */
struct import_row {
    struct keyed_text name; /* as written, without the dots of its level */
    struct keyed_text importer, file;
    int line, level;
    enum via via;

    /* The rest is for a relative import. */
    struct keyed_text package;
    bool package_is_bad; /* it is something other than a string or None */
    const char *source;
    struct text absolute; /* only if the recorder saw it, and it need not follow from the rest */
};

/* An import with an `end_ns` is a hit, unless it is given a KEY_RESULT. */
void rows_import(struct writer *writer, struct row_times times, const struct import_row *import);

/* Straight after rows_import, around a writer_item for each name of the fromlist. */
void rows_fromlist(struct writer *writer);
void rows_fromlist_done(struct writer *writer);

/* A role, a call and a step are each one of the constants in schema.h. */
void rows_finder(struct writer *writer, struct row_times times, struct keyed_text name,
                 const char *role, struct keyed_text module, struct keyed_text entry);
void rows_loader_call(struct writer *writer, struct row_times times, const char *call,
                      struct keyed_text module, struct keyed_text loader);
void rows_loader_step(struct writer *writer, struct row_times times, const char *step,
                      struct text path);

/* Ends the track's innermost span, which a row must have begun. */
void rows_end(struct writer *writer, struct track_clock *track, uint64_t time_ns);

#endif

/* Where in the program something happened. */
#ifndef IMPORTTRACE_HOOK_SITE_H
#define IMPORTTRACE_HOOK_SITE_H

#include "hook/compat/compat.h"
#include "trace/write/writer.h"

/* The texts are borrowed from the objects and from the frame's code. Release it when done. */
struct site {
    struct text importer, file, function;
    int line;
    PyObject *importer_object, *file_object;
};

/* Either may be NULL. The cursor is used for the top level of a module. */
struct site site_of_frame(struct frame *frame, struct line_cursor *cursor);
void site_release(struct site *site);
void site_write(struct writer *writer, const struct site *site);

/* Copies `count` texts into one allocation after `header_bytes`, and points them at the copies.
 * Gives NULL if memory runs out. Such copies outlive the interpreter. */
void *copy_texts(size_t header_bytes, struct text *const *texts, size_t count);

#endif

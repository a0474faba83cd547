#include "hook/site.h"

#include "hook/peek.h"

INLINED struct site site_of_frame(struct frame *frame, struct line_cursor *cursor)
{
    if (!frame)
        return (struct site){0};
    PyCodeObject *code = frame_code(frame);
    PyObject *name = dict_item_at(frame_globals(frame), PLACE("__name__"));
    bool top_level = frame_is_named(frame, TEXT("<module>"));
    return (struct site){
        .importer = peek_text(name),
        .file = peek_text(code->co_filename),
        .function = top_level ? NO_TEXT : peek_text(code->co_name),
        .line = frame_line(frame, top_level ? cursor : NULL),
        .importer_object = name,
        .file_object = Py_NewRef(code->co_filename),
    };
}

INLINED void site_release(struct site *site)
{
    Py_CLEAR(site->importer_object);
    Py_CLEAR(site->file_object);
}

void site_write(struct writer *writer, const struct site *site)
{
    writer_text(writer, KEY_IMPORTER, site->importer);
    writer_text(writer, KEY_FILE, site->file);
    if (site->line > 0)
        writer_integer(writer, KEY_LINE, site->line);
    writer_text(writer, KEY_FUNCTION, site->function);
}

static size_t stored_bytes(struct text *text)
{
    /* One character past the limit keeps the mark that says it was cut. */
    text->length = Py_MIN(text->length, TEXT_MOST_CHARACTERS + 1);
    return (size_t)text->length * (text->layout == TEXT_UTF8 ? 1 : text->layout);
}

static size_t aligned(size_t bytes)
{
    return (bytes + sizeof(Py_UCS4) - 1) / sizeof(Py_UCS4) * sizeof(Py_UCS4);
}

void *copy_texts(size_t header_bytes, struct text *const *texts, size_t count)
{
    size_t total = header_bytes;
    for (size_t i = 0; i < count; i++)
        total += aligned(stored_bytes(texts[i]));
    char *block = malloc(total);
    char *next = block ? block + header_bytes : NULL;
    for (size_t i = 0; next && i < count; i++) {
        if (texts[i]->data)
            texts[i]->data = memcpy(next, texts[i]->data, stored_bytes(texts[i]));
        next += aligned(stored_bytes(texts[i]));
    }
    return block;
}

#include "hook/callers.h"

#include "hook/compat/handlers.h"
#include "hook/peek.h"

enum {
    MOST_FRAMES = 64,
    MOST_WRITTEN = 16
};

struct caller {
    struct frame *frame;
    int offset; /* of its instruction, or -1 for the current one */
};

static bool is_import_system(struct frame *frame)
{
    PyObject *file = frame_code(frame)->co_filename;
    return peek_equals(file, TEXT("<frozen importlib._bootstrap>")) ||
           peek_equals(file, TEXT("<frozen importlib._bootstrap_external>"));
}

/* Between two frames of its own module, a frame says little of who asked. */
static bool is_inner_detail(const struct caller *callers, size_t i, size_t count)
{
    PyObject *globals = frame_globals(callers[i].frame);
    return i && i + 1 < count && frame_globals(callers[i - 1].frame) == globals &&
           frame_globals(callers[i + 1].frame) == globals;
}

static void write_all(struct writer *writer, const struct caller *callers, size_t count,
                      bool with_handlers)
{
    size_t written = 0;
    for (size_t i = 0; i < count && written < MOST_WRITTEN; i++) {
        struct frame *frame = callers[i].frame;
        bool handles = with_handlers && frame_may_catch(frame);
        if (!handles && is_inner_detail(callers, i, count))
            continue;
        PyCodeObject *code = frame_code(frame);
        OWNED name = dict_item(frame_globals(frame), NAME("__name__"));
        char line[24];
        snprintf(line, sizeof line, "%d%s",
                 callers[i].offset < 0 ? frame_line(frame, NULL)
                                       : PyCode_Addr2Line(code, callers[i].offset),
                 handles ? " try" : "");
        if (!written++)
            writer_list(writer, KEY_CALLERS);
        writer_item(writer, is_string(name) ? peek_text(name) : TEXT(""));
        writer_item(writer, peek_text(code->co_name));
        writer_item(writer, peek_text(code->co_filename));
        writer_item(writer, text_from_string(line));
    }
    if (written)
        writer_list_done(writer);
}

void callers_write(struct writer *writer, struct frame *frame, bool with_handlers)
{
    struct caller callers[MOST_FRAMES];
    size_t count = 0;
    /* Python asks for that itself, and under `run` the site shim may stand behind it. */
    if (frame_is_named(frame, TEXT("execsitecustomize")))
        return;
    for (; frame && count < MOST_FRAMES && !is_import_system(frame); frame = frame_caller(frame))
        callers[count++] = (struct caller){frame, -1};
    write_all(writer, callers, count, with_handlers);
}

void callers_write_past_importlib(struct writer *writer)
{
    struct frame *frame = frame_current();
    while (frame && is_import_system(frame))
        frame = frame_caller(frame);
    callers_write(writer, frame, true);
}

void callers_write_traceback(struct writer *writer, PyObject *traceback)
{
    struct caller callers[MOST_FRAMES];
    size_t count = 0;
    PyTracebackObject *entry =
        traceback && PyTraceBack_Check(traceback) ? (PyTracebackObject *)traceback : NULL;
    /* A traceback runs inwards, so each entry goes in front, and the outermost fall off. */
    for (; entry; entry = entry->tb_next) {
        struct frame *frame = frame_of_object(entry->tb_frame);
        if (is_import_system(frame))
            continue;
        count = Py_MIN(count + 1, MOST_FRAMES);
        memmove(callers + 1, callers, (count - 1) * sizeof *callers);
        callers[0] = (struct caller){frame, Py_MAX(entry->tb_lasti, 0)};
    }
    write_all(writer, callers, count, false);
}

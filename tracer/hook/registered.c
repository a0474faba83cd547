#include "hook/registered.h"

#include "hook/known_modules.h"
#include "hook/recorder.h"
#include "hook/spans/attempt.h"

SELDOM static void record(struct span *around, PyObject *modules, PyObject *name, PyObject *module)
{
    struct track_clock *track;
    attempt_saw(SAW_LOAD);
    struct writer *writer = span_acquire_inside(around, &track);
    if (!writer)
        return;
    OWNED own_name = dict_item(peek_namespace(module), NAME("__name__"));
    OWNED named =
        PyUnicode_CheckExact(own_name ? own_name : Py_None) ? dict_item(modules, own_name) : NULL;
    OWNED file = dict_item(peek_namespace(module), NAME("__file__"));
    writer_event(writer, 'i', CATEGORY_REGISTERED, peek_text(name), track, writer_now_ns(), 0);
    if (around && around->module)
        writer_text(writer, KEY_REGISTERED_BY, around->module->name);
    if (named == module && !peek_same_text(name, own_name))
        writer_text(writer, KEY_ALIAS_OF, peek_text(own_name));
    else
        writer_text(writer, KEY_ORIGIN, peek_text(file));
    writer_done(writer);
    recorder_release();
}

void registered_look(struct span *around)
{
    OWNED modules = known_modules_dict();
    if (modules && recorder_has_file() && known_modules_are_all_seen(modules))
        return;
    while (modules && recorder_acquire()) {
        PyObject *name, *module;
        bool found = known_modules_next_new(modules, &name, &module);
        recorder_release();
        if (!found)
            return;
        record(around, modules, name, module);
        Py_DECREF(name);
        Py_DECREF(module);
    }
}

/* A value that took the place of None has not moved to the end. */
void registered_look_at_all(struct span *around)
{
    if (!recorder_acquire())
        return;
    known_modules_rewind();
    recorder_release();
    registered_look(around);
}

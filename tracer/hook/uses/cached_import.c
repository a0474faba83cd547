/* Django's import_string, and code like it, calls import_module only if sys.modules lacks the
 * module or its spec says that it is still loading. Unseen, that dependency would make the
 * statement that did load the module look deferrable. A tripwire on `__spec__` sees it. */
#include "hook/recorder.h"
#include "hook/spans/import_span.h"
#include "hook/uses/tripwire.h"

static bool code_names(struct frame *frame, struct text name)
{
    PyObject *names = frame_code(frame)->co_names;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++)
        if (peek_equals(PyTuple_GET_ITEM(names, i), name))
            return true;
    return false;
}

void cached_import_watch(PyObject *name, PyObject *module)
{
    PyObject *namespace = peek_namespace(module);
    /* An extension has no builtins, and keeps its fast lookups. */
    OWNED builtins = namespace && PyDict_CheckExact(namespace)
                         ? dict_item(namespace, NAME("__builtins__"))
                         : NULL;
    struct tripwire *tripwire = builtins ? tripwire_over(namespace, NAME("__spec__")) : NULL;
    if (!tripwire)
        return;
    if (!tripwire->spec_of)
        tripwire->spec_of = Py_NewRef(name);
    tripwire->armed = true;
    Py_DECREF(tripwire);
}

void cached_import_on_read(struct tripwire *tripwire, struct frame *frame)
{
    static _Thread_local bool recording;
    if (recording || frame_binds_globals(frame) || !code_names(frame, TEXT("import_module")) ||
        !code_names(frame, TEXT("modules")))
        return;
    /* The recorder reads specs too: in an import that this frame makes, or as it writes. */
    struct span *around = span_current();
    if ((around && around->anchor == frame) || !recorder_acquire())
        return;
    recorder_release();
    recording = true;
    SET_EXCEPTION_ASIDE(pending);
    struct import import = {{.name = tripwire->spec_of}, .site = frame, .via = VIA_IMPORT_MODULE};
    import_close(import_open(&import, around, frame), Py_None);
    recording = false;
}

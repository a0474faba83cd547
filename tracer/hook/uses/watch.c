/* Sets the tripwires. */
#include "hook/compat/handlers.h"
#include "hook/recorder.h"
#include "hook/uses/tripwire.h"
#include "hook/uses/uses.h"

static _Atomic uint64_t next_number = 1;

/* The interpreter and the recorder read these in passing, which would not show as a use. */
static bool is_read_in_passing(PyObject *name)
{
    const struct text names[] = {
        TEXT("__all__"),     TEXT("__builtins__"), TEXT("__dir__"),    TEXT("__doc__"),
        TEXT("__file__"),    TEXT("__getattr__"),  TEXT("__loader__"), TEXT("__name__"),
        TEXT("__package__"), TEXT("__path__"),     TEXT("__spec__"),
    };
    for (size_t i = 0; PyUnicode_READ_CHAR(name, 0) == '_' && i < Py_ARRAY_LENGTH(names); i++)
        if (peek_equals(name, names[i]))
            return true;
    return false;
}

static Py_ssize_t name_count(const struct import *import)
{
    return Py_MAX(peek_length(import->fromlist), 1);
}

void uses_number(struct import *import)
{
    struct frame *frame = import->site;
    if (!recorder_settings()->uses || !frame_binds_globals(frame))
        return;
    import->guarded = frame_is_guarded(frame);
    struct store store = {.position = frame_position(frame)};
    for (Py_ssize_t i = 0; i < name_count(import); i++)
        if (import->guarded || !frame_next_store(frame, &store) || is_read_in_passing(store.name))
            return;
    import->binding = atomic_fetch_add(&next_number, (uint64_t)name_count(import));
}

static void watch_name(PyObject *globals, struct store store, struct binding wanted)
{
    struct binding *binding = malloc(sizeof *binding);
    struct tripwire *tripwire = binding ? tripwire_ahead_of(globals, store.name) : NULL;
    if (!tripwire) {
        free(binding);
        return;
    }
    *binding = wanted;
    binding->store = store.position;
    binding->also = store.takes_attribute ? NULL : tripwire->current;
    binding->earlier = tripwire->latest;
    tripwire->latest = binding;
    tripwire->armed = true;
    Py_DECREF(tripwire);
}

void uses_watch(const struct import *import, uint64_t body)
{
    if (!recorder_is_on())
        return;
    struct binding binding = {import->binding, .body = body};
    struct store store = {.position = frame_position(import->site)};
    for (Py_ssize_t i = 0; i < name_count(import) && frame_next_store(import->site, &store); i++) {
        watch_name(frame_globals(import->site), store, binding);
        binding.number++;
    }
}

/* `import a.b` anywhere is what makes `a.b` work everywhere. */
static void watch_submodule(PyObject *name)
{
    Py_ssize_t length = PyUnicode_GET_LENGTH(name);
    Py_ssize_t dot = PyUnicode_FindChar(name, '.', 0, length, -1);
    OWNED package_name = dot > 0 ? PyUnicode_Substring(name, 0, dot) : NULL;
    OWNED attribute = package_name ? PyUnicode_Substring(name, dot + 1, length) : NULL;
    PyErr_Clear();
    OWNED package = attribute ? dict_item(PyImport_GetModuleDict(), package_name) : NULL;
    PyObject *namespace = peek_namespace(package);
    struct tripwire *tripwire =
        namespace && PyDict_CheckExact(namespace) ? tripwire_over(namespace, attribute) : NULL;
    if (!tripwire)
        return;
    if (!tripwire->submodule)
        tripwire->submodule = Py_NewRef(name);
    tripwire->holds_submodule = tripwire->armed = true;
    Py_DECREF(tripwire);
}

/* A use counts afresh for each running module. */
void uses_before_load(void)
{
    if (recorder_settings()->uses)
        globals_forget_cached();
}

void uses_after_load(PyObject *name, PyObject *module)
{
    if (!recorder_settings()->uses || !recorder_is_on())
        return;
    globals_forget_cached();
    if (module && name && PyUnicode_CheckExact(name)) {
        watch_submodule(name);
        cached_import_watch(name, module);
    }
}

void uses_stop(void)
{
    if (!recorder_settings()->uses)
        return;
    OWNED modules = PyDict_Values(PyImport_GetModuleDict());
    PyErr_Clear();
    for (Py_ssize_t i = 0; i < peek_length(modules); i++)
        tripwires_remove(peek_namespace(PyList_GET_ITEM(modules, i)));
}

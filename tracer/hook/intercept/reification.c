#include "hook/intercept/reification.h"

#include "hook/compat/fast_path.h"
#include "hook/intercept/lazy.h"
#include "hook/peek.h"
#include "hook/recorder.h"

static atomic_bool any_began; /* spares other programs the call that reaches `current` */
static _Thread_local struct reification current;
static _Thread_local bool saw_package, saw_module;

static Py_ssize_t first_dot(PyObject *name)
{
    return is_string(name) ? PyUnicode_FindChar(name, '.', 0, PY_SSIZE_T_MAX, 1) : -1;
}

struct reification reification_suspend(void)
{
    if (!any_began)
        return (struct reification){0};
    struct reification suspended = current;
    if (!suspended.placeholder)
        return suspended;
    current = (struct reification){0};
    fast_path_allow(false);
    return placeholder_is_reifying(suspended.placeholder) ? suspended : current;
}

void reification_resume(struct reification reification, PyObject *imported)
{
    if (!reification.placeholder)
        return;
    current = reification;
    saw_package = true;
    saw_module = first_dot(imported) >= 0;
    fast_path_allow(true);
}

/* The top package is shared by all of its `lazy import a.b`, so it shows none of them to be used.
 */
struct import reification_import(PyObject *name)
{
    struct frame *frame = frame_current();
    PyObject *globals = frame ? frame_globals(frame) : NULL;
    return (struct import){
        {.name = name},
        .site = frame,
        .declaration = first_dot(name) >= 0 ? lazy_find(name, NULL, globals) : NULL,
        .via = VIA_LAZY,
    };
}

/* What the interpreter found in sys.modules, it took without a call that we see. */
static void record_hit(PyObject *declared)
{
    OWNED loaded = dict_item(PyImport_GetModuleDict(), declared);
    if (loaded ? saw_module : saw_package)
        return;
    OWNED name =
        loaded ? Py_NewRef(declared) : PyUnicode_Substring(declared, 0, first_dot(declared));
    PyErr_Clear();
    struct import import = reification_import(name);
    import_close(import_open(&import, span_current(), import.site), Py_None);
}

/* A reification begins by adding its placeholder to a set, and ends by taking it out. What else
 * hashes a placeholder looks like a beginning, and is dropped at the thread's next import. */
static void on_placeholder_hashed(PyObject *placeholder)
{
    if (!recorder_is_on()) {
        if (recorder_is_started())
            fast_path_disable("__import__", false);
        reification_suspend();
        return;
    }
    bool is_plain;
    PyObject *name = placeholder_module(placeholder, &is_plain);
    if (placeholder_is_reifying(placeholder)) {
        bool ends_plain = current.placeholder == placeholder && is_plain;
        reification_suspend();
        if (ends_plain && !PyErr_Occurred())
            record_hit(name);
        lazy_set_reifying(NULL);
        return;
    }
    lazy_set_reifying(placeholder_source(placeholder));
    bool dotted = first_dot(name) >= 0;
    any_began = true;
    current = (struct reification){dotted ? placeholder : NULL, dotted && is_plain};
    saw_package = saw_module = false;
    fast_path_allow(current.is_plain);
}

bool reification_watch(void)
{
    return placeholders_watch(on_placeholder_hashed);
}

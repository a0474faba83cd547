/* The `module` span: the search for one module, its run, or both. */
#ifndef IMPORTTRACE_HOOK_SPANS_MODULE_SPAN_H
#define IMPORTTRACE_HOOK_SPANS_MODULE_SPAN_H

#include "hook/site.h"
#include "hook/spans/spans.h"

/* What inner hooks have seen of the module's load. */
enum load_event {
    LOAD_NOT_FOUND = 1 << 0,
    LOAD_BEGAN = 1 << 1,
    LOAD_READ_CACHE = 1 << 2,
    LOAD_UNMARSHALLED = 1 << 3,
    LOAD_COMPILED = 1 << 4,
    LOAD_TRIED_TO_SAVE = 1 << 5,
    LOAD_SAVED = 1 << 6,
    LOAD_MADE_SOCKET = 1 << 7,
};

/* Open while _find_and_load runs. The module's span starts inside it, after its parents'. */
extern const struct span_kind find_and_load_scope;

/* The start is published at once, so that it survives a crash or shows in a hang. */
struct span *module_open_for_search(struct span *scope, PyObject *name);
struct span *module_open_for_run(struct span *parent, PyObject *name);

PyObject *module_name(struct span *module);
/* That of the module around any span, or NULL. */
struct line_cursor *module_line_cursor(struct span *span);
void module_set_spec(struct span *module, PyObject *spec);
/* An extension's namespace shows imports that its C code made unseen. */
void module_set_native_object(struct span *module, PyObject *object);
void module_note(struct span *module, enum load_event event);
/* For a compilation that has no span of its own. */
void module_add_compile_time(struct span *module, uint64_t time_ns);
bool module_has(struct span *module, enum load_event event);

bool module_is_native(struct span *module);
struct site module_as_site(struct span *module);

/* The name that a module's namespace gives for it, as a new reference. Accepts NULL. */
PyObject *module_name_in(PyObject *namespace);

/* Writes `interpreter`, unless this is the main one. */
void write_interpreter(struct writer *writer);

#endif

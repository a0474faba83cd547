/* The `module` span on Python 2.7, and the finder calls and loader steps inside it. import.c calls
 * nothing that can be hooked while it searches and loads, so those are told from three signs:
 *
 *     a lookup in sys.path_importer_cache    the search has come to that entry
 *     a lookup of its name in sys.modules    it was found and read, and is being made
 *     a Python function starts               a finder, a path hook, a loader, or the body */
#ifndef IMPORTTRACE_HOOK2_MODULE_SPAN_H
#define IMPORTTRACE_HOOK2_MODULE_SPAN_H

#include "hook/spans/spans.h"

/* The span of a relative attempt reaches the file only once it is found, since most are not. */
struct span *module_open_for_step(struct span *scope, PyObject *name, const char *step,
                                  bool is_relative_attempt);
struct span *module_open_for_reload(struct span *import, PyObject *name);

/* For imp.load_module and its like. Inside a loader's call for the same module it gives a step of
 * that module, and otherwise a module of its own. */
struct span *module_open_for_load(struct span *parent, PyObject *name);

/* Closes what one of those gave. Tells whether the module was found. */
bool module_close(struct span *span, bool failed);

/* The module of which `span` is the search or a step, or NULL. Accepts NULL. */
struct span *module_around(struct span *span);

/* Whether sys.modules has it now. Accepts NULL. */
bool module_is_present(struct span *module);

/* `top` is the current span, is anchored to the current frame, and has a module around it.
 * Tells whether the key was the module's own name. */
bool module_on_lookup(struct span *top, PyObject *key);

/* Before C code imports: it is an extension's, if a search was under way. Accepts NULL. */
void module_on_nested_import(struct span *top);

/* Listens for Python functions only while `top` is a search. Accepts NULL. */
void module_resume(struct span *top);

#endif

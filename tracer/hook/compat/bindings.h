/* The bytecode that binds names, and the keys of the dicts that hold them. */
#ifndef IMPORTTRACE_HOOK_COMPAT_BINDINGS_H
#define IMPORTTRACE_HOOK_COMPAT_BINDINGS_H

#include "hook/compat/compat.h"

/* Whether the frame's names go straight into its globals, which are a plain dict. */
bool frame_binds_globals(struct frame *frame);

enum access {
    ACCESS_READ,
    ACCESS_BIND, /* a store or `del` of a plain name */
    ACCESS_IMPORT_FROM,
    ACCESS_NO_READ /* an import, or a store or `del` of an attribute */
};

/* What the current instruction does to a name that it looks up. */
enum access frame_access(struct frame *frame);

struct store {
    uintptr_t position; /* as frame_position gives it */
    PyObject *name;     /* borrowed */
    bool takes_attribute;
};

/* Moves on from store->position to the next store of an import statement. False if none follows. */
bool frame_next_store(struct frame *frame, struct store *store);

/* The dict's own key that is spelled like `name`, as a new reference, or NULL. It compares no
 * objects, and searches from the newest key. */
PyObject *dict_own_key(PyObject *dict, PyObject *name);

/* Swaps one of its own keys for an equal one, keeping its place and value. */
bool dict_swap_key(PyObject *dict, PyObject *old, PyObject *new);

/* Makes hot code look its globals up again. */
void globals_forget_cached(void);

#endif

/* The bytecode that binds names. */
#ifndef IMPORTTRACE_HOOK_COMPAT_BINDINGS_H
#define IMPORTTRACE_HOOK_COMPAT_BINDINGS_H

#include "hook/compat/compat.h"

/* Whether the frame's names go straight into its globals, which are a plain dict. */
bool frame_binds_globals(struct frame *frame);

struct store {
    uintptr_t position; /* as frame_position gives it */
    PyObject *name;     /* borrowed */
};

/* Moves on from store->position to the next store of an import statement. False if none follows. */
bool frame_next_store(struct frame *frame, struct store *store);

/* The argument of -m, or NULL. */
const wchar_t *interpreter_run_module(void);

#endif

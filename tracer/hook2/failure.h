/* What the steps of an import need to know of its exception. */
#ifndef IMPORTTRACE_HOOK2_FAILURE_H
#define IMPORTTRACE_HOOK2_FAILURE_H

#include "hook/peek.h"
#include "trace/write/writer.h"

/* Whether it is import.c's own "No module named", straight from the search. */
bool failure_is_absence(struct failure failure);
bool failure_is_syntax(struct failure failure);

/* A new reference to the file of a SyntaxError, or NULL. */
PyObject *failure_syntax_file(struct failure failure);

/* Notes the module that such a failure is about, which its message gives only in part. */
void failure_note_absent(struct failure failure, PyObject *module);

/* With the first argument of any type of exception as its message. */
void failure_write_uncaught(struct writer *writer, struct failure failure);

#endif

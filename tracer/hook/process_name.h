/* Names the process by what it runs, so that workers can be told apart. */
#ifndef IMPORTTRACE_HOOK_PROCESS_NAME_H
#define IMPORTTRACE_HOOK_PROCESS_NAME_H

#include "trace/write/writer.h"

/* Writes the name if it is new in this generation of the recorder. Needs the interpreter and the
 * trace's lock. */
void process_name_write(struct writer *writer, unsigned generation);

#endif

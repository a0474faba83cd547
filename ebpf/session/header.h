/* Describes a process for the metadata of its trace. */
#ifndef IMPORTTRACE_EBPF_HEADER_H
#define IMPORTTRACE_EBPF_HEADER_H

#include "ebpf/session/target.h"

/* Adds the members that say what is running. Also sets the target's `cwd` and `stdlib`, and marks
 * the modules that it has loaded. */
void header_describe(struct target *target);

/* Writes sys.path as it is now, if that has changed. Of a process that has ended, only the main
 * file is known. */
void header_write_path(struct target *target);

#endif

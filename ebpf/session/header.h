/* Describes a process for the metadata of its trace. */
#ifndef IMPORTTRACE_EBPF_HEADER_H
#define IMPORTTRACE_EBPF_HEADER_H

#include "ebpf/python/locate.h"
#include "ebpf/spans/timeline.h"

struct header {
    const struct located *python;
    struct timeline *timeline;
    const char *cwd, *stdlib; /* may be NULL */
    uintptr_t path_digest;    /* of the sys.path that was last written */
    size_t loads_at_path;
};

/* Adds the members that say what is running. Also sets `cwd` and `stdlib`, and marks
 * the modules that it has loaded. */
void header_describe(struct header *header);

/* Writes sys.path as it is now, if that has changed. Of a process that has ended, only the main
 * file is known. */
void header_write_path(struct header *header);

#endif

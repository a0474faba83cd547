/* Holds a layout against what the file says of its own types. The probes check the rest, which only
 * a running thread shows: see layout_check.bpf.c. */
#ifndef IMPORTTRACE_EBPF_LAYOUT_CHECK_H
#define IMPORTTRACE_EBPF_LAYOUT_CHECK_H

#include "ebpf/probes/layout.h"
#include "ebpf/python/elf_image.h"

/* The name of the first struct that differs, or NULL. `runtime` is as for version_layout. */
const char *layout_find_mismatch(const struct layout *layout, unsigned minor,
                                 const uint64_t *runtime, const struct elf_image *image);

#endif

/* Chooses the instructions to probe, without needing the symbols that stripping removes. */
#ifndef IMPORTTRACE_EBPF_PROBE_SITES_H
#define IMPORTTRACE_EBPF_PROBE_SITES_H

#include "ebpf/python/interpreter.h"

/* Fills in the groups and the address of the import function. False if the searches cannot be
 * probed. The hits' group stays empty if the import function's returns cannot be found. */
bool probe_sites_find(struct interpreter *interpreter, const struct elf_image *image);

#endif

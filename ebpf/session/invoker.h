/* Under sudo, files belong to the user who typed the command. */
#ifndef IMPORTTRACE_EBPF_INVOKER_H
#define IMPORTTRACE_EBPF_INVOKER_H

#include <stdbool.h>

#include "trace/write/trace_file.h"

/* Calls `create`, which makes `file`, with that user's rights. Where those do not suffice it calls
 * it again with root's, and gives the file away. Returns what `create` last did. */
bool create_for_invoker(bool (*create)(void *context), void *context,
                        const struct trace_file *file);

#endif

/* Logs each Python that this process starts. analysis/evidence judges whether it was traced. */
#ifndef IMPORTTRACE_HOOK_CHILDREN_CHILDREN_H
#define IMPORTTRACE_HOOK_CHILDREN_CHILDREN_H

#include "trace/write/launch/launch.h"

/* Before an exec. Gives true if this process is to become a Python, and logs those that the new
 * program would start. */
bool children_before_exec(const struct launch *launch);

#endif

/* What this process was given that may be secret, for the rule in trace/write/redact.h. */
#ifndef IMPORTTRACE_HOOK_SECRETS_H
#define IMPORTTRACE_HOOK_SECRETS_H

#include "hook/compat/compat.h"
#include "trace/write/private_text.h"

/* Tells a new file's writer. The first call copies the command line and the environment, since a
 * program may remove a variable once it has read it, and a title overwrites both. */
void secrets_remember(struct writer *writer);

#endif

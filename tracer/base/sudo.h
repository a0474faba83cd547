/* Under sudo, files belong to the user who typed the command, wherever that user may make them. */
#ifndef IMPORTTRACE_BASE_SUDO_H
#define IMPORTTRACE_BASE_SUDO_H

#include <stdbool.h>

/* Calls `action` with that user's rights alone, so the kernel judges each link and each race as it
 * would for them. False if the action fails, or this is not root under sudo. */
bool as_sudo_user(bool (*action)(void *context), void *context);

#endif

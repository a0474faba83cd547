/* Hands the settings to a child that the switches would not reach. They travel in a variable that
 * the child's recorder removes before the program runs, so only a child that is sure to load this
 * recorder may be given it. */
#ifndef IMPORTTRACE_HOOK_CHILDREN_HANDOVER_H
#define IMPORTTRACE_HOOK_CHILDREN_HANDOVER_H

#include "hook/settings.h"
#include "trace/write/launch/launch.h"

/* Whether it is this Python, with the recorder installed. */
bool child_has_this_recorder(const struct python_start *start);

bool handover_is_safe(const struct python_start *start);

/* A new list of NAME=VALUE, or else a new dict, with the variable added. NULL if that fails. */
PyObject *handover_environment(const char **environment, bool as_list);

/* In the child: removes the variable. False if there was none. */
bool handover_take(struct settings *settings);

#endif

/* Finds the modules that a rule means by a project's name, or by a name in another case. */
#ifndef IMPORTTRACE_CLI_RULE_NAMES_H
#define IMPORTTRACE_CLI_RULE_NAMES_H

#include "analysis/compare/check.h"

/* Fills in the `meanings` of every pattern. After an error it prints it and returns false. */
bool rule_names_resolve(struct rules *rules, const struct run_set *run_set);

#endif

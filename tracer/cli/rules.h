/* The rules of `check`. Each is an option, and a line of a rules file under the same name. */
#ifndef IMPORTTRACE_CLI_RULES_H
#define IMPORTTRACE_CLI_RULES_H

#include "analysis/compare/check.h"
#include "cli/arguments.h"

extern const struct command_option option_rules, option_forbid, option_allow, option_baseline,
    option_max_modules, option_max_ms, option_allow_incomplete, option_forbid_late,
    option_max_late_ms;

struct rule_set {
    struct rules rules;        /* without its baseline, which may not be written yet */
    const char *baseline_path; /* or NULL */
};

/* Reads the files and then the options, which add to lists and replace the rest. Prints the error.
 */
bool rule_set_read(struct rule_set *rule_set, const struct arguments *arguments);

/* Whether no trace could fail it. */
bool rule_set_is_empty(const struct rule_set *rule_set);

#endif

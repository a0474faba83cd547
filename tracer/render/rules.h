/* The result of a rule in words, which the text and the JSON of `check` share. */
#ifndef IMPORTTRACE_RENDER_RULES_H
#define IMPORTTRACE_RENDER_RULES_H

#include "analysis/compare/check.h"

extern const char *const rule_names[];

/* What the rule was given, or NULL. */
const char *rule_value(struct arena *arena, const struct rules *rules,
                       const struct rule_result *rule_result);
const char *rule_message(struct arena *arena, const struct check *check,
                         const struct rule_result *rule_result);

#endif

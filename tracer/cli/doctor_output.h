/* Findings as text and as JSON. */
#ifndef IMPORTTRACE_CLI_DOCTOR_OUTPUT_H
#define IMPORTTRACE_CLI_DOCTOR_OUTPUT_H

#include "analysis/findings/findings.h"
#include "cli/json.h"
#include "cli/output.h"

/* The message, the evidence and the fix. */
void print_finding(struct output *out, const struct finding *finding);

/* The members of one finding, inside an object that the caller opens. */
void json_finding(struct json *json, const struct finding *finding);

#endif

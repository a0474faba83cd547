/* Findings as text and as JSON. */
#ifndef IMPORTTRACE_RENDER_TEXT_DOCTOR_H
#define IMPORTTRACE_RENDER_TEXT_DOCTOR_H

#include "analysis/doctor/findings.h"
#include "base/json.h"
#include "base/output.h"

/* The message, the evidence and the fix. */
void print_finding(struct output *out, const struct finding *finding);

/* The members of one finding, inside an object that the caller opens. */
void json_finding(struct json *json, const struct finding *finding);

#endif

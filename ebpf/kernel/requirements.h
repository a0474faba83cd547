/* What the probes need of the machine, and what to tell the user when it is missing. */
#ifndef IMPORTTRACE_EBPF_REQUIREMENTS_H
#define IMPORTTRACE_EBPF_REQUIREMENTS_H

#include <stdbool.h>

/* Checks what can be known without loading anything. Prints what is missing. */
bool requirements_met(void);

/* Prints the likely cause of an errno from loading or setting probes. */
void requirements_explain(int error, const char *verifier_reason);

#endif

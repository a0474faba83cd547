/* Writes texts that may hold secrets, by the rule of redact.h and what `writer->process` knows. */
#ifndef IMPORTTRACE_TRACE_WRITE_PRIVATE_TEXT_H
#define IMPORTTRACE_TRACE_WRITE_PRIVATE_TEXT_H

#include "trace/write/redact.h"
#include "trace/write/writer.h"

/* Such as redact_message or redact_title. */
typedef char *redaction_rule(const struct redaction *process, const char *text);

/* The caller frees it. NULL if nothing is to be kept. */
char *private_text(const struct writer *writer, redaction_rule *rule, struct text text);

void private_text_write(struct writer *writer, enum key key, redaction_rule *rule,
                        struct text text);

/* The header's `argv`, from `writer->process`. */
void private_text_write_arguments(struct writer *writer);

#endif

/* Ids that depend on what was recorded alone: not on a file's name, nor on its neighbours. */
#ifndef IMPORTTRACE_ANALYSIS_EXPORT_IDS_H
#define IMPORTTRACE_ANALYSIS_EXPORT_IDS_H

#include "trace/model.h"

enum {
    ID_DIGITS = 32,
    SHORT_ID_DIGITS = 16
};

/* In lower-case hexadecimal. Its first SHORT_ID_DIGITS make an id too. */
struct id {
    char text[ID_DIGITS + 1];
};

struct id id_of_process(const struct process *process);
struct id id_of_module(const struct id *process, const char *name);
struct id id_of_span(const struct id *process, const struct span *span);

#endif

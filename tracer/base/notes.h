/* Sentences that go with a result: what was dropped, estimated or could not be seen. */
#ifndef IMPORTTRACE_BASE_NOTES_H
#define IMPORTTRACE_BASE_NOTES_H

#include <stdbool.h>

#include "base/lookup.h"

/* Starts as {0}. */
struct notes {
    const char **items;
    size_t count;
    struct strings texts;
};

void notes_add(struct notes *notes, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool notes_has(const struct notes *notes, const char *text);
void notes_free(struct notes *notes);

#endif

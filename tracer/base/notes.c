#include "base/notes.h"

#include <stdlib.h>
#include <string.h>

void notes_add(struct notes *notes, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *text = arena_vprintf(&notes->texts.arena, format, values);
    va_end(values);
    APPEND(notes->items, notes->count, strings_intern(&notes->texts, text, strlen(text)));
}

bool notes_has(const struct notes *notes, const char *text)
{
    return strings_find(&notes->texts, text, strlen(text)) != NULL;
}

void notes_free(struct notes *notes)
{
    free(notes->items);
    strings_free(&notes->texts);
}

#include "base/backslashed.h"

#include <string.h>

const char *backslashed(struct arena *arena, const char *text, const char *special)
{
    char *escaped = arena_array(arena, 2 * strlen(text) + 1, 1), *end = escaped;
    for (; *text; *end++ = *text++)
        if (strchr(special, *text))
            *end++ = '\\';
    return escaped;
}

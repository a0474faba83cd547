#include "cli/globs.h"

#include "base/words.h"

glob_t globs_find(struct arena *arena, const char *folder, const char *const *middles,
                  const char *end)
{
    const char *escaped = backslashed(arena, folder, "*?[]\\");
    glob_t found = {0};
    for (; *middles; middles++)
        glob(arena_printf(arena, "%s%s%s", escaped, *middles, end),
             found.gl_pathc ? GLOB_APPEND : 0, NULL, &found);
    return found;
}

#include "analysis/fleet/whose.h"

#include <inttypes.h>

#include "base/words.h"

enum {
    MOST_NAMED = 4
};

static const char *process_words(struct arena *arena, const struct fleet *fleet,
                                 const struct process *process)
{
    return arena_printf(arena, "%s %" PRId64, fleet_role_of(fleet, process), process->pid);
}

const char *whose_figures(struct arena *arena, const struct fleet *fleet,
                          const struct profile *profile)
{
    if (profile->trace->process_count == 1)
        return NULL;
    if (profile->process_count == 1)
        return arena_printf(arena, "%s alone", process_words(arena, fleet, profile->processes[0]));
    const char *names[MOST_NAMED + 1];
    size_t count = 0;
    for (; count < profile->groups.count && count < MOST_NAMED; count++) {
        const struct process_group *group = profile->groups.items[count];
        names[count] = process_words(arena, fleet, group->median);
        if (group->count > 1)
            names[count] =
                arena_printf(arena, "%s (the median of %zu)", names[count], group->count);
    }
    size_t more = profile->groups.count - count;
    if (more)
        names[count++] =
            arena_printf(arena, "%s of process", words_count(arena, (int64_t)more, "more kind"));
    return words_list(arena, names, count, "plus");
}

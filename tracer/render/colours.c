#include "render/colours.h"

#include <stdlib.h>

#include "analysis/ranking.h"

enum {
    OTHER_PAINTS = 2
};

static const size_t family_sizes[OWNER_COUNT] = {
    [OWNER_USER] = 3, [OWNER_INSTALLED] = 6, [OWNER_STDLIB] = 2};

/* An -X importtime log does not say whose a package is, and is still worth colouring. */
static enum owner family_of(const struct package *package)
{
    return package->owner == OWNER_UNKNOWN ? OWNER_INSTALLED : package->owner;
}

struct paints paints_choose(const struct profile *profile)
{
    struct paints paints = {0};
    size_t count, used[OWNER_COUNT] = {0};
    const struct package **packages = rank_packages(profile, MEASURE_TOTAL, &count);
    for (size_t i = 0; i < count; i++) {
        enum owner family = family_of(packages[i]);
        size_t place = used[family]++, size = family_sizes[family];
        /* The legend names a package for each installed colour, so those are not used twice. */
        char *paint =
            family == OWNER_INSTALLED && place >= size
                ? arena_printf(&paints.arena, "other-%zu", (place - size) % OTHER_PAINTS)
                : arena_printf(&paints.arena, "%s-%zu", owner_names[family], place % size);
        lookup_put(&paints.by_package, (struct lookup_key){.first = (uintptr_t)packages[i]}, paint);
    }
    free(packages);
    return paints;
}

const char *paint_of_package(const struct paints *paints, const struct package *package)
{
    const char *paint =
        lookup_get(&paints->by_package, (struct lookup_key){.first = (uintptr_t)package});
    return paint ? paint : "plain";
}

const char *paint_of_frame(const struct paints *paints, const struct frame *frame)
{
    if (!frame->module)
        return frame->parent ? "pause" : "plain";
    if (frame->state == MODULE_RAISED || frame->state == MODULE_NOT_FOUND)
        return "failed";
    return paint_of_package(paints, frame->module->package);
}

void paints_free(struct paints *paints)
{
    lookup_free(&paints->by_package);
    arena_free(&paints->arena);
}

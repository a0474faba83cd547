#include "render/colours.h"

enum {
    OTHER_COLOURS = 2
};

static const size_t family_sizes[OWNER_COUNT] = {
    [OWNER_USER] = 3, [OWNER_INSTALLED] = 6, [OWNER_STDLIB] = 2};

/* An -X importtime log does not say whose a package is, and is still worth colouring. */
static enum owner family_of(const struct package *package)
{
    return package->owner == OWNER_UNKNOWN ? OWNER_INSTALLED : package->owner;
}

struct colours colours_choose(const struct package *const *packages, size_t count)
{
    struct colours colours = {0};
    size_t used[OWNER_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        enum owner family = family_of(packages[i]);
        size_t place = used[family]++, size = family_sizes[family];
        /* The legend names a package for each installed colour, so those are not used twice. */
        char *colour =
            family == OWNER_INSTALLED && place >= size
                ? arena_printf(&colours.arena, "other-%zu", (place - size) % OTHER_COLOURS)
                : arena_printf(&colours.arena, "%s-%zu", owner_names[family], place % size);
        lookup_put(&colours.by_package, lookup_key_of(packages[i]), colour);
    }
    return colours;
}

const char *colour_of_package(const struct colours *colours, const struct package *package)
{
    const char *colour = lookup_get(&colours->by_package, lookup_key_of(package));
    return colour ? colour : "plain";
}

const char *colour_of_frame(const struct colours *colours, const struct frame *frame)
{
    if (!frame->module)
        return frame->parent ? "pause" : "plain";
    if (frame->state == MODULE_RAISED || frame->state == MODULE_NOT_FOUND)
        return "failed";
    return colour_of_package(colours, frame->module->package);
}

void colours_free(struct colours *colours)
{
    lookup_free(&colours->by_package);
    arena_free(&colours->arena);
}

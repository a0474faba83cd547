/* Which class of viewer/palette.css each package gets, so that the page and the SVG agree. */
#ifndef IMPORTTRACE_RENDER_COLOURS_H
#define IMPORTTRACE_RENDER_COLOURS_H

#include "analysis/flame.h"

struct colours {
    struct lookup by_package;
    struct arena arena;
};

/* The owner picks the family of colours. The first packages get the most distinct ones. */
struct colours colours_choose(const struct package *const *packages, size_t count);

const char *colour_of_package(const struct colours *colours, const struct package *package);
const char *colour_of_frame(const struct colours *colours, const struct frame *frame);

void colours_free(struct colours *colours);

#endif

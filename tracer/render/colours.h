/* Which class of viewer/palette.css each package gets, so that the page and the SVG agree. */
#ifndef IMPORTTRACE_RENDER_COLOURS_H
#define IMPORTTRACE_RENDER_COLOURS_H

#include "analysis/flame.h"

struct paints {
    struct lookup by_package;
    struct arena arena;
};

/* The owner picks the family of colours. Its costliest packages get the most distinct ones. */
struct paints paints_choose(const struct profile *profile);

const char *paint_of_package(const struct paints *paints, const struct package *package);
const char *paint_of_frame(const struct paints *paints, const struct frame *frame);

void paints_free(struct paints *paints);

#endif

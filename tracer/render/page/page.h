/* The viewer and its data, as one HTML file. viewer/data.js describes the data. */
#ifndef IMPORTTRACE_RENDER_PAGE_PAGE_H
#define IMPORTTRACE_RENDER_PAGE_PAGE_H

#include "analysis/compare/diff.h"
#include "analysis/doctor/findings.h"
#include "base/output.h"

/* With a `diff`, the page opens on what changed, and `analysis` is its new side's typical run. */
void page_write(struct output *out, const struct analysis *analysis,
                const struct findings *findings, const struct diff *diff);

#endif

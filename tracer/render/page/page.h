/* The viewer and its data, as one HTML file. viewer/data.js describes the data. */
#ifndef IMPORTTRACE_RENDER_PAGE_PAGE_H
#define IMPORTTRACE_RENDER_PAGE_PAGE_H

#include "analysis/compare/diff.h"
#include "analysis/doctor/findings.h"
#include "base/output.h"

void page_write(struct output *out, const struct analysis *analysis,
                const struct findings *findings);

/* The page of the new side's typical run, which opens on what changed. */
void page_write_diff(struct output *out, const struct diff *diff);

#endif

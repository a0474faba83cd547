/* The viewer and its data, as one HTML file. viewer/data.js describes the data. */
#ifndef IMPORTTRACE_CLI_PAGE_H
#define IMPORTTRACE_CLI_PAGE_H

#include "analysis/diff.h"
#include "analysis/findings/findings.h"
#include "cli/output.h"

void page_write(struct output *out, const struct analysis *analysis,
                const struct findings *findings);

/* The page of the new side's typical run, which opens on what changed. */
void page_write_diff(struct output *out, const struct diff *diff);

#endif

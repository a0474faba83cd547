/* The viewer and its data, as one HTML file. viewer/data.js describes the data. */
#ifndef IMPORTTRACE_CLI_PAGE_H
#define IMPORTTRACE_CLI_PAGE_H

#include "analysis/analysis.h"
#include "cli/output.h"

void page_write(struct output *out, const struct analysis *analysis);

#endif

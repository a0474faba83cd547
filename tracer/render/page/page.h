/* The viewer and its data, as one HTML file. viewer/data.js describes the data. */
#ifndef IMPORTTRACE_RENDER_PAGE_PAGE_H
#define IMPORTTRACE_RENDER_PAGE_PAGE_H

#include "analysis/answers/page.h"
#include "base/output.h"

void page_write(struct output *out, const struct page_answer *answer);

#endif

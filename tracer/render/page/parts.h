/* What only drawing needs. Each function writes members of the object `drawing`. */
#ifndef IMPORTTRACE_RENDER_PAGE_PARTS_H
#define IMPORTTRACE_RENDER_PAGE_PARTS_H

#include "analysis/answers/page.h"
#include "base/json.h"

struct page {
    const struct page_answer *answer;
    const struct analysis *analysis;
    struct json json;
    bool *wanted; /* by span index: it must be in the page, however short it is */
    struct arena arena;
};

/* Makes sure that the timeline will hold the span, which may be NULL. */
void page_want(struct page *page, const struct span *span);

/* links, edgeKinds and edgePlaces. */
void page_links(struct page *page);

/* paints, flames and planGraph. */
void page_graphs(struct page *page);

/* timelines, loads and facts. It comes after every use of page_want. */
void page_timeline(struct page *page);

#endif

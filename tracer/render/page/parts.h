/* The parts of the page's data. Each function writes members of its one JSON object. */
#ifndef IMPORTTRACE_RENDER_PAGE_PARTS_H
#define IMPORTTRACE_RENDER_PAGE_PARTS_H

#include "analysis/compare/diff.h"
#include "analysis/doctor/findings.h"
#include "base/json.h"
#include "render/colours.h"

struct page {
    const struct analysis *analysis;
    struct json json;
    struct colours colours;
    bool *wanted; /* by span index: it must be in the page, however short it is */
    struct arena arena;
};

/* Writes the span's id, or null for NULL, and makes sure that the page will hold it. */
void page_span(struct page *page, const char *key, const struct span *span);

/* processes, spans, loads and facts. It comes after every use of page_span. */
void page_timeline(struct page *page);

/* total, phases, packages, modules, flames, lazy and inProgress. */
void page_costs(struct page *page);

/* phases. */
void page_phases(struct page *page, const int64_t *phase_ns);

/* One tree, which may be of another trace than the page's. Frees it. */
void page_flame(struct page *page, const char *key, struct flame flame);

/* suggestions, savings and savingCount. */
void page_savings(struct page *page);

/* bodies: the slowest statements and callees. */
void page_bodies(struct page *page);

/* plan. */
void page_plan(struct page *page);

/* fleet: late imports, marks, roles and figures for each process. */
void page_fleet(struct page *page);

/* findings and findingNotes. */
void page_findings(struct page *page, const struct findings *findings);

/* diff. */
void page_diff(struct page *page, const struct diff *diff);

#endif

/* What each format of `report` is asked for. */
#ifndef IMPORTTRACE_RENDER_REPORT_H
#define IMPORTTRACE_RENDER_REPORT_H

#include "analysis/analysis.h"
#include "analysis/ranking.h"
#include "base/output.h"

/* Zero means the default for each setting. */
struct report {
    const struct analysis *analysis;
    const char *path;     /* the TRACE as the user gave it; NULL if it is not kept */
    size_t top;           /* rows in a list */
    unsigned sections;    /* a bit for each index of section_name; none is the summary */
    enum measure order;   /* of modules and packages */
    const double *min_ms; /* the threshold of the tree */
};

#endif

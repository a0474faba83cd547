/* How the text of `report` is to show its answer. */
#ifndef IMPORTTRACE_RENDER_REPORT_H
#define IMPORTTRACE_RENDER_REPORT_H

#include "analysis/answers/report.h"
#include "base/output.h"

/* Zero means the default for each setting. */
struct report {
    const struct report_answer
        *answer;       /* with REPORT_ADVICE for the summary, else REPORT_DETAILS */
    const char *path;  /* the TRACE as the user gave it; NULL if it is not kept */
    size_t top;        /* rows in a list */
    unsigned sections; /* a bit for each index of section_name; none is the summary */
};

#endif

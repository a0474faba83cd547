/* The one screen that `report` and `run` print. */
#ifndef IMPORTTRACE_RENDER_TEXT_SUMMARY_H
#define IMPORTTRACE_RENDER_TEXT_SUMMARY_H

#include "render/report.h"

/* The command and its totals. */
void print_headline(struct output *out, const struct analysis *analysis);

/* What follows the headline. */
void print_summary(struct output *out, const struct report *report);

/* A line for each --show list that has something worth a look. */
void print_pointers(struct output *out, const struct analysis *analysis);

#endif

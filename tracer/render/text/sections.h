/* The lists of the text report. Each prints up to `rows` rows, and returns how many it has. */
#ifndef IMPORTTRACE_RENDER_TEXT_SECTIONS_H
#define IMPORTTRACE_RENDER_TEXT_SECTIONS_H

#include "render/report.h"

/* The names for --show, with "all" last; NULL after that. */
const char *section_name(size_t index);

size_t section_phases(struct output *out, const struct report *report, size_t rows);
size_t section_packages(struct output *out, const struct report *report, size_t rows);
size_t section_modules(struct output *out, const struct report *report, size_t rows);

size_t section_processes(struct output *out, const struct report *report, size_t rows);
size_t section_threads(struct output *out, const struct report *report, size_t rows);

size_t section_failures(struct output *out, const struct report *report, size_t rows);
size_t section_bytecode(struct output *out, const struct report *report, size_t rows);
size_t section_startup(struct output *out, const struct report *report, size_t rows);
size_t section_pauses(struct output *out, const struct report *report, size_t rows);
size_t section_effects(struct output *out, const struct report *report, size_t rows);
size_t section_lazy(struct output *out, const struct report *report, size_t rows);
size_t section_hits(struct output *out, const struct report *report, size_t rows);

/* The one screen that `report` and `run` print. */

/* The command and its totals. */
void print_headline(struct output *out, const struct analysis *analysis);

/* What follows the headline. */
void print_summary(struct output *out, const struct report *report);

/* A line for each --show list that has something worth a look. */
void print_pointers(struct output *out, const struct analysis *analysis);

#endif

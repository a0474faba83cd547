/* The lists of the text report. Each prints up to `rows` rows, and returns how many it has. */
#ifndef IMPORTTRACE_RENDER_TEXT_SECTIONS_H
#define IMPORTTRACE_RENDER_TEXT_SECTIONS_H

#include "render/report.h"

/* The names for --show, with "all" last; NULL after that. */
const char *section_name(size_t index);

typedef size_t section(struct output *out, const struct report *report, size_t rows);

section section_phases, section_packages, section_modules, section_processes, section_threads,
    section_failures, section_bytecode, section_startup, section_pauses, section_effects,
    section_lazy, section_hits;

/* The command and its totals. */
void print_headline(struct output *out, const struct overview *overview);

/* What follows the headline. */
void print_summary(struct output *out, const struct report *report);

/* A line for each --show list that has something worth a look. */
void print_pointers(struct output *out, const struct activity *activity);

#endif

/* Late imports, and figures for each process. */
#ifndef IMPORTTRACE_RENDER_TEXT_FLEET_H
#define IMPORTTRACE_RENDER_TEXT_FLEET_H

#include "render/text/sections.h"

section section_late, section_roles;

/* For the summary: each of those two that has something to show, under its heading. */
void print_fleet(struct output *out, const struct report *report);

/* Up to `rows` of them. */
void print_late(struct output *out, struct late_import *const *late, size_t count, size_t rows);

/* One line, if there are any. */
void print_labels(struct output *out, const struct fleet *fleet);

#endif

/* Parts that several commands show, as text and as JSON. */
#ifndef IMPORTTRACE_RENDER_TEXT_PARTS_H
#define IMPORTTRACE_RENDER_TEXT_PARTS_H

#include "analysis/analysis.h"
#include "base/json.h"
#include "base/output.h"

/* The imports that led to `span` (see chain_to), one to a line, outermost first. */
void print_chain(struct output *out, int indent, const struct span *span);

/* [{module, importer, file, line}] */
void json_chain(struct json *json, const char *key, const struct span *span);

/* The members importer, file and line, of an `import` that may be NULL. */
void json_site(struct json *json, const struct span *import);

/* "app.py:12", or else what was running. */
const char *place_of_span(struct arena *arena, const struct span *span);

/* After a blank line, if there are any. Every command ends with these. */
void print_notes(struct output *out, const struct analysis *analysis);

/* The member notes. */
void json_notes(struct json *json, const struct analysis *analysis);

#endif

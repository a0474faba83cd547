/* How a module came to load, and what that one load did. The caller frees each array. */
#ifndef IMPORTTRACE_ANALYSIS_CHAIN_H
#define IMPORTTRACE_ANALYSIS_CHAIN_H

#include "trace/model.h"

/* One step of the chain that led to a span. */
struct link {
    const struct span *import; /* with `importer`, `file` and `line`; NULL if there was none */
    const struct span *module; /* that it ran; NULL if the chain does not go on through one */
};

/* The link that ends at a `module` or an `import`. Its members are NULL for any other span. */
struct link link_ending_at(const struct span *span);

/* From the program down to `span`, which is a `module`, an `import`, or something inside one. */
struct link *chain_to(const struct span *span, size_t *count);

/* Where an import was made. Any member may be unknown, and is then NULL or 0. */
struct import_site {
    const char *importer, *file;
    int64_t line;
};

/* The site of an `import`, or of a `module` that ran without one. The span may be NULL. */
struct import_site site_of_import(const struct span *span);

/* The site of the import that ran a `module`. */
struct import_site site_of_module(const struct span *module);

/* The finder calls of the search for a `module`, which may be NULL. */
const struct span **load_search(const struct span *module, size_t *count);

/* The `resolve` that led to a `module`, then those that its own code made. */
const struct span **load_resolutions(const struct span *module, size_t *count);

/* Whether an `import` was resolved against its package: by its dots, or by Python 2's level -1. */
bool import_is_relative(const struct span *import);

/* For level -1, the `module` span of the search in the package that found nothing; or NULL. */
const struct span *import_relative_miss(const struct span *import);

/* The side effects of a `module`, without those of the modules that it imported. */
const struct span **load_effects(const struct span *module, size_t *count);

#endif

/* The formats of `export`. Each takes one process at a time, and keeps next to nothing of it. */
#ifndef IMPORTTRACE_RENDER_EXPORT_EXPORTER_H
#define IMPORTTRACE_RENDER_EXPORT_EXPORTER_H

#include "analysis/export/process.h"
#include "base/output.h"

struct exporter {
    const char *name;
    bool binary;
    enum export_list list;
    void *(*start)(struct output *out); /* returns the state; if it is NULL, `out` is that */
    void (*add)(void *state, const struct exported_process *exported);
    void (*finish)(void *state); /* or NULL */
};

extern const struct exporter exporter_ndjson, exporter_csv, exporter_pprof, exporter_otlp,
    exporter_chrome;

#endif

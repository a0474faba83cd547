/* A span that the probes have seen start and not yet end. Its strings are interned, or are
 * the schema's, so == compares them. */
#ifndef IMPORTTRACE_EBPF_OPEN_SPAN_H
#define IMPORTTRACE_EBPF_OPEN_SPAN_H

#include "base/lookup.h"
#include "ebpf/probes/probe.h"
#include "trace/write/writer.h"

struct site {
    const char *importer, *file, *function;
    int line;
    enum via via;
};

/* What a relative import took as its package. */
struct resolution {
    const char *package, *source;
    bool is_bad;
};

struct error_details {
    const char *error, *message, *name;
};

struct import_details {
    struct site site;
    uint64_t site_frame, site_instruction;
    const char *written; /* without the dots of its level */
    int level;
    struct resolution resolution;
    const char **fromlist, **submodules; /* owned */
    size_t fromlist_count, submodule_count;
    uint32_t cost_ns;
    bool partial;
    bool inferred;      /* no probe will tell of its return, so it ends with its last module */
    bool awaits_module; /* a reload whose search succeeded */
    bool has_tail;      /* so another search for that name belongs to another call */
    bool ran_module, has_returned;
};

struct module_details {
    const char *part; /* in the import around it: a STEP_ value, or NULL */
    const char *origin, *loader;
    bool package;
    bool is_unanswered; /* its finders so far were passed over, for lack of find_spec */
    bool began_unmarshal, began_body;
};

struct open_span {
    enum category category;
    const char *name;
    uint64_t start_ns;
    bool begun; /* its start has been written */
    bool inherited;
    uint32_t interpreter;          /* import, module */
    uint64_t stack_pointer, frame; /* of the call, if a probe watches for its return */
    uint64_t search;               /* the record's, for a load or a finder outside any load */

    const char *result; /* NULL while it is not known */
    struct error_details failure;
    bool found;              /* finder, module */
    const char *module_name; /* finder, loader */
    const char *path;        /* loader */
    bool runs_native_code;   /* loader */
    struct import_details import;
    struct module_details module; /* for a loader's own call too, which names the loader */
};

/* Writes its start, unless that is done. */
void open_span_begin(struct open_span *span, struct writer *writer, struct track_clock *clock);

/* Writes its end, or the whole of it. */
void open_span_end(struct open_span *span, struct writer *writer, struct track_clock *clock,
                   uint64_t end_ns);

/* A copy for a forked child, with its text in `strings`. */
struct open_span open_span_inherit(const struct open_span *span, struct strings *strings,
                                   uint64_t fork_ns);

void open_span_free(struct open_span *span);

/* The members importer, file, line, function and via. */
void write_site(struct writer *writer, const struct site *site);

#endif

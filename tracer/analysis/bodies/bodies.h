/* The time inside modules' bodies, by top-level statement and by callee, from `run --lines`.
 * Processes are merged. No time here holds a nested import, a collection or a lock wait. */
#ifndef IMPORTTRACE_ANALYSIS_BODIES_BODIES_H
#define IMPORTTRACE_ANALYSIS_BODIES_BODIES_H

#include "analysis/profile.h"
#include "base/notes.h"
#include "trace/recorded_body.h"

enum {
    /* A quicker statement is counted, but its source is not shown: it may well be a password. */
    LEAST_SHOWN_LINE_NS = 20000
};

struct callee {
    const char *name;
    int64_t self_ns, count;
    size_t module_count;
    const struct module *latest_module; /* only while it is built */
};

struct line_call {
    struct callee *callee;
    int64_t self_ns, count;
};

/* A top-level statement. */
struct body_line {
    const struct body *body;
    int64_t line, last_line;
    const char *source; /* on one line, with its literals blanked; or NULL */
    int64_t self_ns;
    uint32_t source_hash;    /* of its real first line, to tell apart statements of one shape */
    bool fast_loop;          /* not all of its calls were timed */
    struct line_call *calls; /* the slowest first */
    size_t call_count;
};

/* What a recorded part is, for matching it in a trace of edited source. */
struct part_identity {
    struct body_line *line;
    uint32_t calls_hash;
};

/* The code of one module, from one file. */
struct body {
    const struct module *module;
    const char *file, *short_file;
    const struct span *span;  /* its first run */
    bool complete;            /* every run was split to its end */
    struct body_line **lines; /* in the file's order */
    size_t line_count;
    struct recorded_part *parts;
    struct part_identity *identities; /* one for each part */
    size_t part_count;

    struct recorded_call *calls; /* only while it is built */
    size_t call_count;
};

/* Starts as {0}, which is also the answer for a trace without lines. */
struct bodies {
    bool recorded;
    size_t short_count; /* modules with source whose lines are missing, or some of them */
    struct body **items;
    size_t count;
    struct body_line **lines; /* the slowest first */
    size_t line_count;
    struct callee **callees; /* the same */
    size_t callee_count;
    int64_t *unsplit_ns; /* by module: the part of its `body` phase that is in no line */

    struct lookup by_module_and_file, callees_by_name;
    struct strings names;
    struct arena arena;
};

/* The lines of a file, and in `modified` its time in Unix seconds; or NULL. */
typedef const struct string_list *text_reader(struct arena *arena, const char *path,
                                              double *modified);

/* Adds a note for each way in which the answer falls short. */
void bodies_build(struct bodies *bodies, const struct profile *profile, text_reader *read,
                  struct notes *notes);

void bodies_free(struct bodies *bodies);

/* The statement's callee that took over half of its time, or NULL. */
const char *body_line_main_callee(const struct body_line *line);

/* "app/cli.py:12" */
const char *body_line_place(struct arena *arena, const struct body_line *line);

/* The lines and callees of a part of the trace, with the times of that part. The slowest first. */
struct body_view {
    struct body_line *lines;
    size_t line_count;
    struct callee *callees;
    size_t callee_count;
};

struct body_view bodies_of_module(struct arena *arena, const struct bodies *bodies,
                                  const struct module *module);

/* Of one `module` span, by the clock: waits for a core are left in. It has no `callees`. */
struct body_view bodies_of_load(struct arena *arena, const struct bodies *bodies,
                                const struct profile *profile, const struct span *load);

/* A sentence that names the switch, if there are no lines and this module's body is a large part of
 * the whole; otherwise NULL. For a NULL `module`, it takes the slowest body. */
const char *bodies_hint(struct arena *arena, const struct bodies *bodies,
                        const struct profile *profile, const struct module *module);

#endif

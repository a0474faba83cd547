/* What the stages of `fix` share. A function that returns false has called session_fail. */
#ifndef IMPORTTRACE_CLI_FIX_SESSION_H
#define IMPORTTRACE_CLI_FIX_SESSION_H

#include <cjson/cJSON.h>
#include <time.h>

#include "analysis/fix/result.h"
#include "cli/fix/process.h"
#include "cli/run/site_shim.h"

struct session {
    const char *const *command;
    const char *test, *until; /* or NULL */
    const char *style;        /* that is being tried */
    const char **kept;
    size_t kept_count;
    int64_t limit_ns;
    const char *root;
    struct timespec started;

    const char *folder; /* temporary, ending in "/" */
    struct site_shim site_shim;
    size_t trace_count;

    /* Of the unedited program. */
    const char **samples[2]; /* by stream */
    size_t sample_count;
    struct analysis *analysis;
    const struct process *process; /* the one with most of the user's code */
    const char *python;
    struct outcome test_before;
    bool test_saw_edits;

    struct candidates candidates;
    cJSON *patch;         /* the editor's reply for the edits on trial, or NULL */
    cJSON *failed_import; /* the request that repeats the last failure of check_imports */
    size_t not_alone;     /* edited modules that could not be imported by themselves before */
    bool inspected_apart; /* effects were watched outside the command */
    bool lazy_is_ignored; /* the patch uses PEP 810, which this Python lacks */
    struct fix_result result;
};

/* Keeps the first error. */
bool session_fail(struct session *session, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void session_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A member of a reply: "" if it is absent. The copy outlives the reply. */
const char *text_of(const cJSON *object, const char *key);

/* Relative to the root, where it can be. */
const char *session_path(const struct session *session, const char *file);

bool write_text(const char *path, const char *text);

/* NULL if it cannot be read. */
char *read_text(const char *path);

#endif

/* What the stages of `fix` share. A function that returns false has called session_fail. */
#ifndef IMPORTTRACE_CLI_FIX_SESSION_H
#define IMPORTTRACE_CLI_FIX_SESSION_H

#include <cjson/cJSON.h>
#include <sys/stat.h>
#include <time.h>

#include "analysis/fix/result.h"
#include "cli/editor.h"
#include "cli/fix/process.h"
#include "cli/run/site_shim.h"

/* Each command has one. The first has the user's main command, and the result of them all. */
struct session {
    struct session *next; /* of an --also command, or NULL */
    const char *const *command;
    const char *test, *until; /* or NULL */
    const char *style;        /* that is being tried */
    const char **kept;
    size_t kept_count;
    const char **accepted; /* modules that may be deferred despite an effect */
    size_t accepted_count;
    bool wants_fast_exit;
    int64_t limit_ns;
    const char *root;
    struct timespec started;
    struct rewrite *rewrites; /* see session_note_rewrite */
    size_t rewrite_count;
    struct strings created;      /* the paths in the project that commands have made */
    const char *replaced_folder; /* keeps what putting a file back replaced; NULL until then */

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
    const char **untested; /* edited files that the last run of the tests did not load */
    size_t untested_count;

    struct deferral deferral;
    struct editor editor;
    bool *was_deferred;   /* by module: in some round of the effects check */
    cJSON *patch;         /* the editor's reply for the edits on trial, or NULL */
    cJSON *failed_import; /* the request that repeats the last failure of check_imports */
    size_t not_alone;     /* edited modules that could not be imported by themselves before */
    bool effects_checked, imports_checked; /* they could be, inside the command */
    bool lazy_is_ignored;                  /* the patch uses PEP 810, which this Python lacks */
    cJSON *fast_patch;                     /* the patch with the edit of --fast-exit, or NULL */
    struct fix_result result;
};

/* Keeps the first error. */
bool session_fail(struct session *session, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Passes the error of `each`, if any, to the first session. Gives `failure`, which may be NULL.
 * Both gain the name of an --also command. */
const char *session_failure(struct session *first, const struct session *each, const char *failure);

/* By module of the unedited run: whether it is missing from a run with edits. */
bool *session_gone(const struct session *session, const struct profile *edited);

void session_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Adds a note once, and says it at once too, since the report may never come. */
void session_tell(struct session *session, const char *note);

/* A member of a reply: "" if it is absent. The copy outlives the reply. */
const char *text_of(const cJSON *object, const char *key);

/* Relative to the root, where it can be. */
const char *session_path(const struct session *session, const char *file);

static inline int64_t nanoseconds(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Notes that a file holds again what it did when its status was `before`. */
void session_note_rewrite(struct session *session, const char *path, const struct stat *before);

/* Whether a file, given by its real path, is as it was when the session started. */
bool session_is_unchanged(const struct session *session, const char *path);

bool write_text(const char *path, const char *text);

/* Writes over the old text and then cuts off the rest, so that the file keeps its space on a full
 * disk. It waits for the disk. */
bool overwrite_text(const char *path, const char *text);

/* The name of a new private file beside `path`. NULL, with errno, if it cannot be written. */
const char *write_beside(const char *path, const char *text);

/* NULL if it cannot be read. A zero follows the bytes. */
char *read_bytes(struct arena *arena, const char *path, size_t *size);
char *read_text(const char *path);

#endif

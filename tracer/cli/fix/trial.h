/* Runs the user's commands with or without the edits, and leaves the sources as they were. Each
 * side has a folder, with its own bytecode and the copies that _trial/startup.py serves. */
#ifndef IMPORTTRACE_CLI_FIX_TRIAL_H
#define IMPORTTRACE_CLI_FIX_TRIAL_H

#include "cli/fix/exit_acts.h"
#include "cli/fix/session.h"

enum side {
    BEFORE,
    AFTER,
    FAST, /* as AFTER, with the edit of --fast-exit */
    SIDE_COUNT
};

struct trial {
    enum side side;
    bool is_test;      /* the --test command, and not the user's main one */
    int64_t limit_ns;  /* for the test; 0 for none */
    const char *trace; /* a folder, or NULL */
    bool uses;
    const char *check;      /* to be made inside the command: see _trial/startup.py. Or NULL */
    struct exit_acts *acts; /* to fill in, or NULL */
};

bool trial_open(struct session *session);
void trial_close(struct session *session);

/* Gives the edited side all the bytecode that the other has compiled. */
void trial_share_bytecode(const struct session *session);

/* Makes `patch`, which it takes over, the edited side's. */
bool trial_apply(struct session *session, cJSON *patch);

/* Gives the side FAST a copy of the patch, once. */
bool trial_apply_fast(struct session *session, const cJSON *patch);

struct outcome trial_run(struct session *session, struct trial trial);

/* Whether the tests have run the edited code of the patch's nth file, since the last call. */
bool trial_was_loaded(const struct session *session, size_t number);

/* Whether it ended as the unedited command does. */
bool trial_succeeded(const struct session *session, const struct outcome *outcome);

/* Traces the user's command. NULL if that left no trace; else free it with trial_forget. */
struct analysis *trial_trace(struct session *session, struct trial trial, struct outcome *outcome);
void trial_forget(struct analysis *analysis);

#endif

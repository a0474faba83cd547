#include <string.h>

#include "analysis/deferral/hoist.h"
#include "base/words.h"
#include "cli/fix/checks.h"
#include "cli/fix/edits.h"
#include "cli/fix/stages.h"
#include "cli/fix/trial.h"

enum {
    MOST_ROUNDS = 100
};

typedef const char *check_function(struct session *session);

/* Finds the first edit with which the check fails, given those before it, and leaves its import. */
static void bisect(struct session *session, check_function *check, const char *failure)
{
    size_t passing = 0, failing;
    struct name **statements = editor_statements(&session->editor, &failing);
    session_progress("  %s; looking for the edit at fault", failure);
    while (failing - passing > 1) {
        size_t middle = passing + (failing - passing) / 2;
        const char *found = edits_try(session, statements, middle) ? check(session) : NULL;
        if (session->result.error)
            return;
        *(found ? &failing : &passing) = middle;
        failure = found ? found : failure;
    }
    const struct statement *guilty = statements[passing]->statement;
    session_progress("  keeping the import of %s at %s:%lld", guilty->target,
                     session_path(session, guilty->file), (long long)guilty->line);
    deferral_leave(&session->deferral, guilty,
                   arena_printf(command_arena, "when it is deferred, %s", failure));
}

static bool passes(struct session *session, check_function *check)
{
    const char *failure = check(session);
    if (failure && !session->result.error)
        bisect(session, check == check_imports ? check_failed_import : check, failure);
    return !failure && !session->result.error;
}

/* Whether all that was expected to go really goes. If not, the model now knows better. */
static bool loads_as_planned(struct session *session)
{
    struct outcome outcome;
    struct analysis *trial = trial_trace(session, (struct trial){.side = AFTER}, &outcome);
    bool as_planned = false;
    if (trial && trial_succeeded(session, &outcome)) {
        session->result.after.modules = trial->profile.loaded_count;
        as_planned = !deferral_learn(&session->deferral, &trial->profile);
        as_planned &= !hoist_leave_missing(&session->deferral, &trial->profile);
    } else if (passes(session, check_status)) {
        session_fail(session, "the edited command works untraced, but when traced it %s",
                     outcome_words(&outcome));
    }
    trial_forget(trial);
    return as_planned;
}

/* The cheap checks come first, and those that name the guilty before those that need bisection. */
static bool is_verified(struct session *session)
{
    size_t count;
    editor_statements(&session->editor, &count);
    session_progress("Trying %s in %s", words_count(command_arena, (int64_t)count, "edit"),
                     words_count(command_arena,
                                 cJSON_GetArraySize(cJSON_GetObjectItem(session->patch, "files")),
                                 "file"));
    if (!loads_as_planned(session))
        return false;
    session_progress("Checking what the deferred modules do to the others");
    if (leave_effects(session) || session->result.error)
        return false;
    session_progress("Checking the output, and that each module and moved name imports");
    return passes(session, check_output) && passes(session, check_imports) &&
           passes(session, check_test);
}

static bool search(struct session *session)
{
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        if (!edits_plan(session))
            return false;
        if (!session->patch || is_verified(session))
            return true;
        if (session->result.error)
            return false;
    }
    return session_fail(session, "no set of edits passed the checks in %d rounds", MOST_ROUNDS);
}

static bool has_lazy_imports(const struct session *session)
{
    const char *minor = text_after(arg_text_or(session->process->header, KEY_PYTHON, ""), "3.");
    return minor && strtol(minor, NULL, 10) >= 15;
}

bool fix_search(struct session *session)
{
    session_progress("Planning the edits");
    if (strcmp(session->style, "lazy") != 0 || has_lazy_imports(session))
        return search(session);

    /* This Python ignores PEP 810, so the edits are proved in the style that it can defer. */
    session->style = "auto";
    if (!search(session) || !session->patch)
        return !session->result.error;
    session->style = "lazy";
    size_t count;
    struct name **statements = editor_statements(&session->editor, &count);
    const char *failure = edits_try(session, statements, count) ? check_output(session) : NULL;
    failure = failure || session->result.error ? failure : check_test(session);
    if (failure)
        return session_fail(session, "with the imports marked lazy, %s", failure);
    session->result.after.modules = session->result.before.modules;
    session->lazy_is_ignored = true;
    return !session->result.error;
}

/* Tries the edit of --fast-exit on top of the deferrals, as the side FAST. */
#include <string.h>

#include "cli/fix/checks.h"
#include "cli/fix/stages.h"
#include "cli/fix/trial.h"
#include "cli/source_call.h"

static void add_entry(const struct session *session, cJSON *entries, const char *file,
                      const char *launcher)
{
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "file", path_from(command_arena, session->root, file));
    cJSON_AddStringToObject(entry, "launcher", launcher);
    cJSON_AddItemToArray(entries, entry);
}

/* The program's __main__, and then, if that is an installed script, the modules that it imports. */
static void add_entries(const struct session *session, cJSON *entries)
{
    const struct profile *profile = &session->analysis->profile;
    for (size_t i = 0; i < profile->statement_count; i++) {
        const struct statement *statement = profile->statements[i];
        if (statement->span->track->process != session->process ||
            !arg_is(statement->span->args, KEY_IMPORTER, "__main__") ||
            !statement_is_editable(statement))
            continue;
        if (!entries->child)
            add_entry(session, entries, statement->file, "");
        const struct module *module = profile_module(profile, statement->target);
        const char *file = module && module->span ? arg_text(module->span->args, KEY_ORIGIN) : NULL;
        if (file && module->owner == OWNER_USER && !strchr(basename(statement->file), '.'))
            add_entry(session, entries, file, basename(statement->file));
    }
}

/* The session's patch with the edit added, or with a `reason` instead. */
static cJSON *ask_for_patch(struct session *session)
{
    cJSON *request = cJSON_CreateObject();
    const cJSON *files = cJSON_GetObjectItem(session->patch, "files");
    cJSON_AddStringToObject(request, "request", "fast_exit");
    cJSON_AddStringToObject(request, "root", session->root);
    cJSON_AddItemToObject(request, "files",
                          files ? cJSON_Duplicate(files, true) : cJSON_CreateArray());
    add_entries(session, cJSON_AddArrayToObject(request, "entries"));
    const char *why;
    cJSON *reply = source_call(command_arena, session->python, request, &why);
    cJSON_Delete(request);
    process_obey_interrupt();
    if (!reply)
        session_fail(session, "%s", why);
    return reply;
}

/* Runs the edited command twice, once with gc.freeze doing nothing, and compares what the kernel
 * sees from then on. So it needs no list of the finalizers that matter, and sees those in C. */
static const char *check_finalizers(struct session *session, bool must_freeze)
{
    struct exit_acts usual = {.mark = "importtrace-exiting"}, fast = usual;
    struct outcome outcomes[] = {
        trial_run(session, (struct trial){.side = FAST, .check = "exit", .acts = &usual}),
        trial_run(session, (struct trial){.side = FAST, .check = "fast-exit", .acts = &fast})};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        if (!trial_succeeded(session, &outcomes[i]))
            return arena_printf(command_arena, "the command %s", outcome_words(&outcomes[i]));
    if (!outcomes[0].is_watched)
        return "this system does not let fix watch what finalizers do (seccomp)";
    if (must_freeze && (!usual.pid_count || !fast.pid_count))
        return "the command was not seen to reach Python's exit, so finalizers cannot be checked";
    const struct act *lost = exit_acts_lost(&usual, &fast);
    return lost ? arena_printf(command_arena, "it would skip a finalizer that %s%s%s", lost->verb,
                               *lost->target ? " " : "", session_path(session, lost->target))
                : NULL;
}

static const char *check_tests(struct session *session, const cJSON *patch)
{
    cJSON *deferrals = cJSON_Duplicate(session->patch, true);
    const char *failure =
        trial_apply(session, cJSON_Duplicate(patch, true)) ? check_test(session) : NULL;
    trial_apply(session, deferrals);
    /* Again, since it lists the files that the tests do not load. */
    if (failure && deferrals)
        check_test(session);
    return failure;
}

/* Why the edit must not be made, or NULL. */
static const char *try_patch(struct session *session, const cJSON *patch)
{
    if (cJSON_HasObjectItem(patch, "reason"))
        return text_of(patch, "reason");
    for (struct session *each = session; each; each = each->next) {
        const char *failure = NULL;
        if (trial_apply_fast(each, patch))
            failure = check_finalizers(each, each == session);
        if (!failure && !each->result.error)
            failure = check_side_output(each, FAST);
        if (each->result.error || failure)
            return session_failure(session, each, failure);
    }
    return session->wants_fast_exit && session->test ? check_tests(session, patch) : NULL;
}

bool fix_try_fast_exit(struct session *session)
{
    struct fix_fast_exit *fast_exit = &session->result.fast_exit;
    fast_exit->is_wanted = session->wants_fast_exit;
    if (session->until) {
        fast_exit->refusal = "with --until the program's exit is not seen, so it cannot be checked";
        return true;
    }
    session_progress("Trying a faster exit");
    cJSON *patch = ask_for_patch(session);
    fast_exit->refusal = patch ? try_patch(session, patch) : NULL;
    if (fast_exit->refusal) {
        cJSON_Delete(session->fast_patch);
        session->fast_patch = NULL;
    } else {
        fast_exit->file = text_of(patch, "path");
    }
    cJSON_Delete(patch);
    return !session->result.error;
}

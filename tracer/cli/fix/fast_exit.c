/* Tries the edit of --fast-exit on top of the deferrals, as the side FAST. */
#include <string.h>
#include <unistd.h>

#include "cli/fix/checks.h"
#include "cli/fix/stages.h"
#include "cli/fix/trial.h"
#include "cli/source_call.h"

static void add_words(cJSON *request, const char *key, const char *const *words, size_t count)
{
    cJSON *array = cJSON_AddArrayToObject(request, key);
    for (size_t i = 0; i < count && words[i]; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(words[i]));
}

/* How the program was started, and which of the user's files it loaded. */
static void add_launch(const struct session *session, cJSON *request)
{
    const struct args *header = session->process->header;
    const struct string_list *argv = arg_list(header, KEY_ARGV);
    const char *cwd = arg_text_or(header, KEY_CWD, session->root);
    add_words(request, "argv", argv->items, argv->count);
    add_words(request, "command", session->command, SIZE_MAX);
    cJSON_AddStringToObject(request, "cwd", cwd);
    cJSON *loaded = cJSON_AddArrayToObject(request, "loaded");
    const struct profile *profile = &session->analysis->profile;
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        const char *file = module->span ? arg_text(module->span->args, KEY_ORIGIN) : NULL;
        if (file && module->owner == OWNER_USER && !strchr(module->name, '.'))
            cJSON_AddItemToArray(loaded, cJSON_CreateString(path_from(command_arena, cwd, file)));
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
    cJSON_AddBoolToObject(request, "sees_exit", !session->until);
    add_launch(session, request);
    const char *why;
    cJSON *reply = source_call(command_arena, session->python, request, &why);
    cJSON_Delete(request);
    process_obey_interrupt();
    if (!reply)
        session_fail(session, "%s", why);
    return reply;
}

static const char *watch(struct session *session, const char *check, struct exit_acts *acts)
{
    unlink(arena_printf(command_arena, "%srequest.reply", session->folder));
    struct outcome outcome =
        trial_run(session, (struct trial){.side = FAST, .check = check, .acts = acts});
    if (!trial_succeeded(session, &outcome))
        return arena_printf(command_arena, "the command %s", outcome_words(&outcome));
    return outcome.is_watched ? NULL
                              : "this system does not let fix watch what finalizers do (seccomp)";
}

static const char *words_loss(const struct session *session, const char *verb,
                              const struct act *act)
{
    return act ? arena_printf(command_arena, "it would %s a finalizer that %s%s%s", verb, act->verb,
                              *act->target ? " " : "", session_path(session, act->target))
               : NULL;
}

/* Runs the edited command twice, once with gc.freeze doing nothing, and compares what the kernel
 * sees from then on. So it needs no list of the finalizers that matter, and sees those in C. */
static const char *check_finalizers(struct session *session, bool must_freeze)
{
    struct exit_acts usual = {0}, fast = {0};
    const char *failure = watch(session, "exit", &usual) ?: watch(session, "fast-exit", &fast);
    if (!failure && must_freeze && (!usual.pid_count || !fast.pid_count))
        return "the command was not seen to reach Python's exit, so finalizers cannot be checked";
    return failure ?: words_loss(session, "skip", exit_acts_lost(&usual, &fast));
}

/* A server's exit is not seen, so its edit only puts collections off. If it is killed, those never
 * come. So one is run when it is ready, and that must do nothing. */
static const char *check_garbage(struct session *session)
{
    struct exit_acts acts = {0};
    const char *failure = watch(session, "garbage", &acts);
    if (!failure && !acts.pid_count)
        return "the server did not collect its garbage when asked, so finalizers cannot be checked";
    return failure ?: words_loss(session, "put off", acts.count ? acts.acts : NULL);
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
            failure = each->until ? check_garbage(each) : check_finalizers(each, each == session);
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
    fast_exit->is_start_only = session->until;
    session_progress("Trying a faster exit");
    cJSON *patch = ask_for_patch(session);
    fast_exit->refusal = patch ? try_patch(session, patch) : NULL;
    if (fast_exit->refusal) {
        cJSON_Delete(session->fast_patch);
        session->fast_patch = NULL;
    } else {
        fast_exit->file = text_of(patch, "path");
        const cJSON *command;
        cJSON_ArrayForEach(command, cJSON_GetObjectItem(patch, "commands"))
            ARENA_APPEND(command_arena, fast_exit->commands, fast_exit->command_count,
                         arena_printf(command_arena, "%s", command->valuestring));
    }
    cJSON_Delete(patch);
    return !session->result.error;
}

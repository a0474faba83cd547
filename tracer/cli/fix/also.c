/* Joins the patches of several commands. Each command has had a search of its own, so an import is
 * deferred if any of them gains by it. The joint patch must then pass the checks of them all. */
#include <string.h>

#include "cli/fix/checks.h"
#include "cli/fix/stages.h"
#include "cli/fix/trial.h"
#include "cli/source_call.h"

static const char *const site_keys[] = {"file", "line", "module"};

static cJSON *find_target(const cJSON *targets, const cJSON *wanted)
{
    cJSON *target;
    cJSON_ArrayForEach(target, targets)
    {
        size_t same = 0;
        for (size_t i = 0; i < COUNT_OF(site_keys); i++)
            same += cJSON_Compare(cJSON_GetObjectItem(target, site_keys[i]),
                                  cJSON_GetObjectItem(wanted, site_keys[i]), true);
        if (same == COUNT_OF(site_keys))
            return target;
    }
    return NULL;
}

/* Adds to each list of `object` what the same list of `other` has and it lacks. */
static void join_lists(cJSON *object, const cJSON *other)
{
    const cJSON *item;
    for (cJSON *list = object->child; list; list = list->next) {
        if (!cJSON_IsArray(list) || strcmp(list->string, "targets") == 0)
            continue;
        cJSON_ArrayForEach(item, cJSON_GetObjectItem(other, list->string))
        {
            const cJSON *present = list->child;
            while (present && !cJSON_Compare(present, item, true))
                present = present->next;
            if (!present)
                cJSON_AddItemToArray(list, cJSON_Duplicate(item, true));
        }
    }
}

/* The editor's request for all the commands' edits, or NULL if there are none. */
static cJSON *joint_request(const struct session *first)
{
    cJSON *joint = NULL;
    for (const struct session *each = first; each; each = each->next) {
        const cJSON *request = cJSON_GetObjectItem(each->patch, "request"), *target;
        if (!request)
            continue;
        joint = joint ? joint : cJSON_Duplicate(request, true);
        join_lists(joint, request);
        cJSON *targets = cJSON_GetObjectItem(joint, "targets");
        cJSON_ArrayForEach(target, cJSON_GetObjectItem(request, "targets"))
        {
            cJSON *same = find_target(targets, target);
            if (same)
                join_lists(same, target);
            else
                cJSON_AddItemToArray(targets, cJSON_Duplicate(target, true));
        }
    }
    return joint;
}

/* In the command's own trace. NULL if the command does not run it. */
static const struct statement *statement_of(const struct session *session, const cJSON *target)
{
    const struct profile *profile = &session->analysis->profile;
    const char *file = text_of(target, "file"), *module = text_of(target, "module");
    int64_t line = (int64_t)cJSON_GetNumberValue(cJSON_GetObjectItem(target, "line"));
    for (size_t i = 0; i < profile->statement_count; i++) {
        const struct statement *statement = profile->statements[i];
        if (statement->line == line && strcmp(statement->file, file) == 0 &&
            strcmp(statement->target, module) == 0)
            return statement;
    }
    return NULL;
}

static void add_statements(const struct session *session, cJSON *targets)
{
    cJSON *target;
    cJSON_ArrayForEach(target, targets)
    {
        const struct statement *statement = statement_of(session, target);
        if (statement)
            cJSON_AddNumberToObject(target, "statement", (double)statement->index);
    }
}

/* Puts the first `count` targets on trial, for every command. */
static bool try_targets(struct session *first, const cJSON *joint, int count)
{
    cJSON *request = cJSON_Duplicate(joint, true);
    cJSON *asked = cJSON_GetObjectItem(request, "targets");
    while (cJSON_GetArraySize(asked) > count)
        cJSON_DeleteItemFromArray(asked, count);
    const char *why;
    cJSON *patch = source_call(command_arena, first->python, request, &why);
    cJSON *target = cJSON_GetArrayItem(cJSON_GetObjectItem(patch, "targets"), 0);
    for (const cJSON *site = asked->child; site && target; site = site->next, target = target->next)
        for (size_t i = 0; i < COUNT_OF(site_keys); i++)
            cJSON_AddItemToObject(target, site_keys[i],
                                  cJSON_Duplicate(cJSON_GetObjectItem(site, site_keys[i]), true));
    bool has_edits = cJSON_GetArraySize(cJSON_GetObjectItem(patch, "files"));
    bool applied = patch || session_fail(first, "%s", why);
    for (struct session *each = first; applied && each; each = each->next) {
        cJSON *copy = has_edits ? cJSON_Duplicate(patch, true) : NULL;
        add_statements(each, cJSON_GetObjectItem(copy, "targets"));
        applied = trial_apply(each, copy);
        session_failure(first, each, NULL);
    }
    cJSON_Delete(request);
    cJSON_Delete(patch);
    return applied;
}

static const char *check_command(struct session *session)
{
    const char *failure = check_output(session);
    if (failure || session->result.error)
        return failure;
    struct outcome outcome;
    struct analysis *edited = trial_trace(session, (struct trial){.side = AFTER}, &outcome);
    if (!edited || !trial_succeeded(session, &outcome))
        failure = arena_printf(command_arena, "the traced command %s", outcome_words(&outcome));
    else
        failure = check_effects(session, &edited->profile);
    session->result.after.modules = edited ? edited->profile.loaded_count : 0;
    trial_forget(edited);
    return failure ? failure : check_imports(session);
}

static const char *check_targets(struct session *first, const cJSON *joint, int count)
{
    if (!try_targets(first, joint, count) || !first->patch)
        return NULL;
    for (struct session *each = first; each; each = each->next) {
        const char *failure = session_failure(first, each, check_command(each));
        if (failure || first->result.error)
            return failure;
    }
    return check_test(first);
}

static void take_back(struct session *session, const struct statement *statement, const char *why)
{
    if (!statement)
        return;
    EACH_NAME(name, &session->deferral, statement) name->chosen = false;
    deferral_leave(&session->deferral, statement, why);
    deferral_settle(&session->deferral);
}

/* Takes out the first target with which a check fails, given those before it. */
static void drop_guilty(struct session *first, cJSON *joint, const char *failure)
{
    cJSON *targets = cJSON_GetObjectItem(joint, "targets");
    int passing = 0, failing = cJSON_GetArraySize(targets);
    session_progress("  %s; looking for the edit at fault", failure);
    while (failing - passing > 1 && !first->result.error) {
        int middle = passing + (failing - passing) / 2;
        const char *found = check_targets(first, joint, middle);
        *(found ? &failing : &passing) = middle;
        failure = found ? found : failure;
    }
    const cJSON *guilty = cJSON_GetArrayItem(targets, passing);
    const char *why = arena_printf(command_arena, "when it is deferred, %s", failure);
    session_tell(
        first, arena_printf(command_arena, "The import of %s at %s:%.0f stays: %s",
                            text_of(guilty, "module"), session_path(first, text_of(guilty, "file")),
                            cJSON_GetNumberValue(cJSON_GetObjectItem(guilty, "line")), why));
    for (struct session *each = first; each; each = each->next)
        take_back(each, statement_of(each, guilty), why);
    cJSON_DeleteItemFromArray(targets, passing);
}

bool fix_join(struct session *first)
{
    cJSON *joint = first->next ? joint_request(first) : NULL;
    for (const struct session *each = first; each; each = each->next)
        first->lazy_is_ignored |= each->lazy_is_ignored;
    while (joint && !first->result.error) {
        session_progress("Checking every command with the edits of all");
        int count = cJSON_GetArraySize(cJSON_GetObjectItem(joint, "targets"));
        const char *failure = check_targets(first, joint, count);
        if (!failure || first->result.error)
            break;
        drop_guilty(first, joint, failure);
    }
    cJSON_Delete(joint);
    return !first->result.error;
}

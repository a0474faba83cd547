#include "cli/fix/edits.h"

#include "cli/fix/trial.h"

/* The caller deletes them. The style can change between two calls. */
static cJSON *set_up_editor(struct session *session)
{
    cJSON *settings = cJSON_CreateObject();
    cJSON_AddStringToObject(settings, "root", session->root);
    cJSON_AddStringToObject(settings, "style", session->style);
    cJSON_AddStringToObject(settings, "cache",
                            arena_printf(command_arena, "%sreaders.json", session->folder));
    cJSON *accepted = cJSON_AddArrayToObject(settings, "accepted");
    for (size_t i = 0; i < session->accepted_count; i++)
        cJSON_AddItemToArray(accepted, cJSON_CreateString(session->accepted[i]));
    editor_add_path(settings, &session->deferral, session->process);
    session->editor.deferral = &session->deferral;
    session->editor.python = session->python;
    session->editor.settings = settings;
    session->editor.after_call = process_obey_interrupt;
    return settings;
}

static bool put_on_trial(struct session *session, cJSON *patch)
{
    if (session->editor.error)
        return session_fail(session, "%s", session->editor.error);
    if (patch)
        return trial_apply(session, patch);
    cJSON_Delete(session->patch);
    session->patch = NULL;
    return true;
}

bool edits_plan(struct session *session)
{
    cJSON *settings = set_up_editor(session), *patch = editor_choose(&session->editor);
    cJSON_Delete(settings);
    return put_on_trial(session, patch);
}

bool edits_try(struct session *session, struct name *const *statements, size_t count)
{
    cJSON *settings = set_up_editor(session);
    cJSON *patch = editor_patch(&session->editor, statements, count);
    cJSON_Delete(settings);
    return put_on_trial(session, patch);
}

#include "cli/fix/edits.h"

#include <string.h>

#include "cli/fix/hoist.h"
#include "cli/fix/trial.h"
#include "cli/source_call.h"
#include "cli/source_uses.h"

static void add_chosen_names(struct session *session, cJSON *target,
                             const struct statement *statement)
{
    const struct deferral *deferral = &session->deferral;
    cJSON *names = cJSON_AddArrayToObject(target, "names");
    cJSON *unloads = cJSON_AddArrayToObject(target, "unloads");
    uint32_t *vertices = NULL;
    size_t count = 0;
    EACH_NAME(name, deferral, statement)
    {
        if (!name->chosen)
            continue;
        cJSON_AddItemToArray(names, cJSON_CreateString(name->bound));
        APPEND(vertices, count, name->vertex);
    }
    struct indexes gone = deferral_connected(deferral, (struct indexes){vertices, count}, false);
    for (size_t i = 0; i < gone.count; i++) {
        const struct module *module = deferral_module(deferral, gone.items[i]);
        if (module && module_is_loaded(module))
            cJSON_AddItemToArray(unloads, cJSON_CreateString(module->name));
    }
    free(vertices);
    hoist_add_to_target(session, target, statement);
}

static cJSON *add_site(cJSON *object, const struct statement *statement)
{
    cJSON_AddStringToObject(object, "file", statement->file);
    cJSON_AddNumberToObject(object, "line", (double)statement->line);
    cJSON_AddStringToObject(object, "module", statement->target);
    return object;
}

/* A survey is of all the names of the statements. */
static cJSON *ask(struct session *session, struct name *const *statements, size_t count,
                  bool is_survey)
{
    const struct module *typing = profile_module(&session->analysis->profile, "typing");
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "request", "edit");
    cJSON_AddStringToObject(request, "root", session->root);
    cJSON_AddStringToObject(request, "style", session->style);
    cJSON_AddStringToObject(request, "cache",
                            arena_printf(command_arena, "%sreaders.json", session->folder));
    cJSON_AddBoolToObject(request, "typing_loaded",
                          typing && !deferral_unloads(&session->deferral, typing));
    cJSON *accepted = cJSON_AddArrayToObject(request, "accepted");
    for (size_t i = 0; i < session->accepted_count; i++)
        cJSON_AddItemToArray(accepted, cJSON_CreateString(session->accepted[i]));
    cJSON *scripts = cJSON_AddArrayToObject(request, "scripts");
    cJSON *targets = cJSON_AddArrayToObject(request, "targets");
    for (size_t i = 0; i < count; i++) {
        const struct statement *statement = statements[i]->statement;
        const char *importer = arg_text_or(statement->span->args, KEY_IMPORTER, "");
        cJSON *target = add_site(cJSON_CreateObject(), statement);
        cJSON_AddStringToObject(target, "importer", importer);
        source_add_importers(command_arena, target, statement);
        if (!is_survey)
            add_chosen_names(session, target, statement);
        cJSON_AddItemToArray(targets, target);
        if (strcmp(importer, "__main__") == 0)
            cJSON_AddItemToArray(scripts, cJSON_CreateString(statement->file));
    }
    const char *why;
    cJSON *reply = source_call(command_arena, session->python, request, &why);
    /* For joining the patches of several commands. */
    if (!reply || !cJSON_AddItemToObject(reply, "request", request))
        cJSON_Delete(request);
    process_obey_interrupt();
    if (!reply)
        session_fail(session, "%s", why);
    return reply;
}

/* The names come in the order of the fromlist. */
static void take_survey(struct deferral *deferral, const struct statement *statement,
                        const cJSON *target)
{
    const cJSON *answer = cJSON_GetObjectItem(target, "names")->child, *provided;
    EACH_NAME(name, deferral, statement)
    {
        const char *kind = answer ? text_of(answer, "kind") : "left";
        name->surveyed = true;
        if (!name->left && strcmp(kind, "left") == 0)
            name->left = text_of(answer ? answer : target, "reason");
        if (!answer)
            continue;
        int places = (int)cJSON_GetNumberValue(cJSON_GetObjectItem(answer, "places"));
        name->bound = text_of(answer, "name");
        name->needs_table = cJSON_IsTrue(cJSON_GetObjectItem(answer, "table")) ||
                            TEXT_IS_ONE_OF(kind, "getattr", "helper");
        name->places = places > 1 ? (unsigned)(places - 1 - name->needs_table) : 0;
        cJSON_ArrayForEach(provided, cJSON_GetObjectItem(answer, "provides"))
            deferral_provide(deferral, name, provided->valuestring);
        answer = answer->next;
    }
}

/* Whether it imports a module that the chosen edits unload. */
static bool leads_to_gone(const struct deferral *deferral, const struct name *name)
{
    struct indexes leaving = arcs_in_group(&deferral->digraph.leaving, name->vertex);
    for (size_t i = 0; i < leaving.count; i++)
        if (deferral->gone[deferral->arcs[leaving.items[i]].to])
            return true;
    return false;
}

/* Parsing is slow, so it asks only about the files that would still load. That may load more. */
static bool survey(struct session *session, bool *is_complete)
{
    struct deferral *deferral = &session->deferral;
    struct name **statements = NULL;
    size_t count = 0;
    *is_complete = true;
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++) {
        struct name *first = deferral->first_of[name->statement->index];
        if (name->surveyed || name->left || deferral_unloads(deferral, name->holder))
            continue;
        *is_complete &= !name->chosen;
        if ((name->chosen || leads_to_gone(deferral, name)) &&
            (!count || statements[count - 1] != first))
            ARENA_APPEND(command_arena, statements, count, first);
    }
    if (*is_complete)
        return true;
    cJSON *reply = ask(session, statements, count, true), *target;
    cJSON_ArrayForEach(target, cJSON_GetObjectItem(reply, "targets"))
        take_survey(deferral, (*statements++)->statement, target);
    cJSON_Delete(reply);
    deferral_index(deferral);
    return !session->result.error;
}

struct name **edits_statements(const struct session *session, size_t *count)
{
    const struct deferral *deferral = &session->deferral;
    struct name **statements = NULL;
    *count = 0;
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++) {
        struct name *first = deferral->first_of[name->statement->index];
        if (name->chosen && (!*count || statements[*count - 1] != first))
            ARENA_APPEND(command_arena, statements, *count, first);
    }
    return statements;
}

static cJSON *ask_for_patch(struct session *session, struct name *const *statements, size_t count)
{
    cJSON *reply = ask(session, statements, count, false);
    cJSON *target = reply ? cJSON_GetObjectItem(reply, "targets")->child : NULL;
    for (size_t i = 0; target && i < count; i++, target = target->next) {
        const struct statement *statement = statements[i]->statement;
        cJSON_AddNumberToObject(add_site(target, statement), "statement", (double)statement->index);
    }
    return reply;
}

bool edits_try(struct session *session, struct name *const *statements, size_t count)
{
    cJSON *patch = ask_for_patch(session, statements, count);
    return patch && trial_apply(session, patch);
}

/* Some obstacles show only when the editor knows all that goes. Returns whether there were any. */
static bool take_refusals(struct session *session, struct name *const *statements, size_t count,
                          const cJSON *patch)
{
    bool any = false;
    const cJSON *effect, *target = cJSON_GetObjectItem(patch, "targets")->child;
    cJSON_ArrayForEach(effect, cJSON_GetObjectItem(patch, "effects")) any |=
        hoist(session, profile_module(&session->analysis->profile, effect->valuestring));
    if (any)
        return true;
    for (size_t i = 0; target && i < count; i++, target = target->next) {
        const cJSON *answer = cJSON_GetObjectItem(target, "names")->child;
        EACH_NAME(name, &session->deferral, statements[i]->statement)
        {
            if (!name->chosen)
                continue;
            if (!answer || cJSON_HasObjectItem(answer, "reason")) {
                name->left = text_of(answer ? answer : target, "reason");
                any = true;
            }
            answer = answer ? answer->next : NULL;
        }
    }
    return any;
}

bool edits_plan(struct session *session)
{
    while (deferral_choose(&session->deferral)) {
        bool is_complete;
        if (!survey(session, &is_complete))
            return false;
        if (!is_complete)
            continue;
        size_t count;
        struct name **statements = edits_statements(session, &count);
        cJSON *patch = ask_for_patch(session, statements, count);
        if (!patch || !take_refusals(session, statements, count, patch))
            return patch && trial_apply(session, patch);
        cJSON_Delete(patch);
    }
    cJSON_Delete(session->patch);
    session->patch = NULL;
    return true;
}

#include "cli/fix/edits.h"

#include <string.h>

#include "cli/fix/trial.h"
#include "cli/source_call.h"

#define EACH_NAME(candidate, first, candidates)                                                    \
    for (struct candidate * (candidate) = (first);                                                 \
         (candidate) < (candidates)->items + (candidates)->count &&                                \
         (candidate)->statement == (first)->statement;                                             \
         (candidate)++)

static void add_chosen_names(struct session *session, cJSON *target, struct candidate *first)
{
    cJSON *names = cJSON_AddArrayToObject(target, "names");
    cJSON *unloads = cJSON_AddArrayToObject(target, "unloads");
    struct lookup listed = {0};
    EACH_NAME(candidate, first, &session->candidates)
    {
        if (!candidate->chosen)
            continue;
        cJSON_AddItemToArray(names, cJSON_CreateString(candidate->name));
        size_t count;
        const char **modules = candidate_unloads(&session->candidates, candidate, &count);
        for (size_t i = 0; i < count; i++) {
            if (!lookup_get(&listed, lookup_key_of(modules[i])))
                cJSON_AddItemToArray(unloads, cJSON_CreateString(modules[i]));
            lookup_put(&listed, lookup_key_of(modules[i]), first);
        }
    }
    lookup_free(&listed);
}

static cJSON *add_site(cJSON *object, const struct statement *statement)
{
    cJSON_AddStringToObject(object, "file", statement->file);
    cJSON_AddNumberToObject(object, "line", (double)statement->line);
    cJSON_AddStringToObject(object, "module", statement->target);
    return object;
}

/* The statements that were running when this one did: a `try` around any of them covers it too. */
static void add_importers(const struct session *session, cJSON *target,
                          const struct statement *statement)
{
    cJSON *through = cJSON_AddArrayToObject(target, "through");
    for (const struct span *span = statement->span->parent; span; span = span->parent) {
        const struct statement *outer =
            span->category == CATEGORY_IMPORT
                ? profile_statement_of(&session->analysis->profile, span)
                : NULL;
        if (outer)
            cJSON_AddItemToArray(through, add_site(cJSON_CreateObject(), outer));
    }
}

/* A survey is of all the names of the statements. */
static cJSON *ask(struct session *session, struct candidate *const *statements, size_t count,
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
                          typing && !session->candidates.gone[typing->index + 1]);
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
        add_importers(session, target, statement);
        if (!is_survey)
            add_chosen_names(session, target, statements[i]);
        cJSON_AddItemToArray(targets, target);
        if (strcmp(importer, "__main__") == 0)
            cJSON_AddItemToArray(scripts, cJSON_CreateString(statement->file));
    }
    const char *why;
    cJSON *reply = source_call(command_arena, session->python, request, &why);
    cJSON_Delete(request);
    process_obey_interrupt();
    if (!reply)
        session_fail(session, "%s", why);
    return reply;
}

/* The names come in the order of the fromlist. */
static void take_survey(struct session *session, struct candidate *first, const cJSON *target)
{
    const cJSON *names = cJSON_GetObjectItem(target, "names"), *name = names->child;
    EACH_NAME(candidate, first, &session->candidates)
    {
        const char *kind = name ? text_of(name, "kind") : "left";
        candidate->surveyed = true;
        if (!candidate->left && strcmp(kind, "left") == 0)
            candidate->left = text_of(name ? name : target, "reason");
        if (!name)
            continue;
        int places = (int)cJSON_GetNumberValue(cJSON_GetObjectItem(name, "places"));
        candidate->name = text_of(name, "name");
        candidate->needs_table = TEXT_IS_ONE_OF(kind, "getattr", "helper");
        candidate->places = places > 1 ? (unsigned)(places - 1 - candidate->needs_table) : 0;
        name = name->next;
    }
}

/* Parsing is slow, so it asks only about the files that would still load. That may load more. */
static bool survey(struct session *session, bool *is_complete)
{
    struct candidates *candidates = &session->candidates;
    struct candidate **statements = NULL;
    size_t count = 0;
    *is_complete = true;
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *candidate = &candidates->items[i];
        struct candidate *first = candidates->first_of[candidate->statement->index];
        size_t unloads = 0;
        if (candidate->surveyed || candidate->left || candidates->gone[candidate->holder] ||
            (count && statements[count - 1] == first))
            continue;
        *is_complete &= !candidate->chosen;
        candidate_unloads(candidates, candidate, &unloads);
        if (candidate->chosen || unloads)
            ARENA_APPEND(command_arena, statements, count, first);
    }
    if (*is_complete)
        return true;
    cJSON *reply = ask(session, statements, count, true), *target;
    cJSON_ArrayForEach(target, cJSON_GetObjectItem(reply, "targets"))
        take_survey(session, *statements++, target);
    cJSON_Delete(reply);
    return !session->result.error;
}

struct candidate **edits_statements(const struct session *session, size_t *count)
{
    struct candidate **statements = NULL;
    *count = 0;
    for (size_t i = 0; i < session->candidates.count; i++) {
        const struct candidate *candidate = &session->candidates.items[i];
        struct candidate *first = session->candidates.first_of[candidate->statement->index];
        if (candidate->chosen && (!*count || statements[*count - 1] != first))
            ARENA_APPEND(command_arena, statements, *count, first);
    }
    return statements;
}

static cJSON *ask_for_patch(struct session *session, struct candidate *const *statements,
                            size_t count)
{
    cJSON *reply = ask(session, statements, count, false);
    cJSON *target = reply ? cJSON_GetObjectItem(reply, "targets")->child : NULL;
    for (size_t i = 0; target && i < count; i++, target = target->next) {
        const struct statement *statement = statements[i]->statement;
        cJSON_AddNumberToObject(add_site(target, statement), "statement", (double)statement->index);
    }
    return reply;
}

bool edits_try(struct session *session, struct candidate *const *statements, size_t count)
{
    cJSON *patch = ask_for_patch(session, statements, count);
    return patch && trial_apply(session, patch);
}

/* Some obstacles show only when the editor knows all that goes. Returns whether there were any. */
static bool take_refusals(struct session *session, struct candidate *const *statements,
                          size_t count, const cJSON *patch)
{
    bool any = false;
    const cJSON *target = cJSON_GetObjectItem(patch, "targets")->child;
    for (size_t i = 0; target && i < count; i++, target = target->next) {
        struct candidate *first = statements[i];
        const cJSON *name = cJSON_GetObjectItem(target, "names")->child;
        EACH_NAME(candidate, first, &session->candidates)
        {
            if (!candidate->chosen)
                continue;
            if (!name || cJSON_HasObjectItem(name, "reason")) {
                candidate->left = text_of(name ? name : target, "reason");
                any = true;
            }
            name = name ? name->next : NULL;
        }
    }
    return any;
}

bool edits_plan(struct session *session)
{
    while (candidates_choose(&session->candidates)) {
        bool is_complete;
        if (!survey(session, &is_complete))
            return false;
        if (!is_complete)
            continue;
        size_t count;
        struct candidate **statements = edits_statements(session, &count);
        cJSON *patch = ask_for_patch(session, statements, count);
        if (!patch || !take_refusals(session, statements, count, patch))
            return patch && trial_apply(session, patch);
        cJSON_Delete(patch);
    }
    cJSON_Delete(session->patch);
    session->patch = NULL;
    return true;
}

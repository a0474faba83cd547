#include "cli/editor.h"

#include <string.h>

#include "analysis/deferral/hoist.h"
#include "cli/source_call.h"
#include "cli/source_uses.h"

static const char *file_of(struct deferral *deferral, const struct statement *statement)
{
    return source_path(&deferral->arena, statement->span->track->process, statement->file);
}

static cJSON *add_site(struct deferral *deferral, cJSON *object, const struct statement *statement)
{
    cJSON_AddStringToObject(object, "file", file_of(deferral, statement));
    cJSON_AddNumberToObject(object, "line", (double)statement->line);
    cJSON_AddStringToObject(object, "module", statement->target);
    return object;
}

/* The modules that must be imported in the statement's place, and the statements that led to each.
 */
static void add_hoisted(struct deferral *deferral, cJSON *target, const struct statement *statement)
{
    cJSON *list = cJSON_AddArrayToObject(target, "hoisted");
    for (size_t i = 0; i < deferral->hoisted_count; i++) {
        const struct module *module = deferral->hoisted[i];
        const struct span *place = hoist_place(deferral, module, statement);
        if (!place)
            continue;
        cJSON *item = cJSON_CreateObject(), *steps = cJSON_AddArrayToObject(item, "steps");
        cJSON_AddStringToObject(item, "module", module->name);
        for (const struct span *span = module->span->parent; span != place; span = span->parent) {
            const struct statement *step = profile_statement_of(&deferral->analysis->profile, span);
            if (step)
                cJSON_AddItemToArray(steps, add_site(deferral, cJSON_CreateObject(), step));
        }
        cJSON_AddItemToArray(list, item);
    }
}

static void add_chosen_names(struct editor *editor, cJSON *target,
                             const struct statement *statement)
{
    struct deferral *deferral = editor->deferral;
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
    add_hoisted(deferral, target, statement);
}

/* A survey is of all the names of the statements. */
static cJSON *ask(struct editor *editor, struct name *const *statements, size_t count,
                  bool is_survey)
{
    const struct module *typing = profile_module(&editor->deferral->analysis->profile, "typing");
    struct arena *arena = &editor->deferral->arena;
    cJSON *request = cJSON_Duplicate(editor->settings, true);
    cJSON_AddStringToObject(request, "request", "edit");
    cJSON_AddBoolToObject(request, "survey", is_survey);
    cJSON_AddBoolToObject(request, "typing_loaded",
                          typing && !deferral_unloads(editor->deferral, typing));
    cJSON *scripts = cJSON_AddArrayToObject(request, "scripts");
    cJSON *targets = cJSON_AddArrayToObject(request, "targets");
    for (size_t i = 0; i < count; i++) {
        const struct statement *statement = statements[i]->statement;
        const char *importer = arg_text_or(statement->span->args, KEY_IMPORTER, "");
        cJSON *target = add_site(editor->deferral, cJSON_CreateObject(), statement);
        cJSON_AddStringToObject(target, "importer", importer);
        source_add_importers(arena, target, statement);
        if (!is_survey)
            add_chosen_names(editor, target, statement);
        cJSON_AddItemToArray(targets, target);
        if (strcmp(importer, "__main__") == 0)
            cJSON_AddItemToArray(scripts, cJSON_CreateString(file_of(editor->deferral, statement)));
    }
    const char *why;
    cJSON *reply = source_call(arena, editor->python, request, &why);
    /* For joining the patches of several commands. */
    if (!reply || !cJSON_AddItemToObject(reply, "request", request))
        cJSON_Delete(request);
    if (editor->after_call)
        editor->after_call();
    if (!reply)
        editor->error = why;
    return reply;
}

/* The copy outlives the reply. */
static const char *copy_of(struct deferral *deferral, const cJSON *object, const char *key)
{
    return arena_printf(&deferral->arena, "%s", source_text(object, key, ""));
}

/* The names come in the order of the fromlist. */
static void take_survey(struct deferral *deferral, const struct statement *statement,
                        const cJSON *target)
{
    const cJSON *answer = cJSON_GetObjectItem(target, "names")->child, *provided;
    EACH_NAME(name, deferral, statement)
    {
        if (deferral->purpose == FOR_PLAN && cJSON_HasObjectItem(target, "unread")) {
            deferral_skip_editor(name);
            continue;
        }
        const char *kind = answer ? copy_of(deferral, answer, "kind") : "left";
        name->surveyed = true;
        if (!name->left && strcmp(kind, "left") == 0)
            name->left = copy_of(deferral, answer ? answer : target, "reason");
        if (!answer)
            continue;
        int places = (int)cJSON_GetNumberValue(cJSON_GetObjectItem(answer, "places"));
        name->bound = copy_of(deferral, answer, "name");
        name->with = strcmp(kind, "optional") == 0 ? "its `try` block"
                     : strcmp(kind, "object") == 0 ? "what is built from it"
                                                   : NULL;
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
static bool survey(struct editor *editor, bool *is_complete)
{
    struct deferral *deferral = editor->deferral;
    struct name **statements = NULL;
    size_t count = 0;
    *is_complete = true;
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++) {
        struct name *first = deferral->first_of[name->statement->index];
        if (name->surveyed || name->skips_editor || name->left ||
            deferral_unloads(deferral, name->holder))
            continue;
        *is_complete &= !name->chosen;
        if ((name->chosen || leads_to_gone(deferral, name)) &&
            (!count || statements[count - 1] != first))
            ARENA_APPEND(&deferral->arena, statements, count, first);
    }
    if (*is_complete)
        return true;
    cJSON *reply = ask(editor, statements, count, true), *target;
    cJSON_ArrayForEach(target, cJSON_GetObjectItem(reply, "targets"))
        take_survey(deferral, (*statements++)->statement, target);
    cJSON_Delete(reply);
    deferral_index(deferral);
    return !editor->error;
}

struct name **editor_statements(const struct editor *editor, size_t *count)
{
    struct deferral *deferral = editor->deferral;
    struct name **statements = NULL;
    *count = 0;
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++) {
        struct name *first = deferral->first_of[name->statement->index];
        if (name->chosen && !name->committed && !name->skips_editor &&
            (!*count || statements[*count - 1] != first))
            ARENA_APPEND(&deferral->arena, statements, *count, first);
    }
    return statements;
}

cJSON *editor_patch(struct editor *editor, struct name *const *statements, size_t count)
{
    cJSON *reply = ask(editor, statements, count, false);
    cJSON *target = reply ? cJSON_GetObjectItem(reply, "targets")->child : NULL;
    for (size_t i = 0; target && i < count; i++, target = target->next) {
        const struct statement *statement = statements[i]->statement;
        cJSON_AddNumberToObject(add_site(editor->deferral, target, statement), "statement",
                                (double)statement->index);
    }
    return reply;
}

/* Some obstacles show only when the editor knows all that goes. Returns whether there were any. */
static bool take_refusals(struct editor *editor, struct name *const *statements, size_t count,
                          const cJSON *patch)
{
    bool any = false;
    const cJSON *effect, *target = cJSON_GetObjectItem(patch, "targets")->child;
    cJSON_ArrayForEach(effect, cJSON_GetObjectItem(patch, "effects")) any |=
        hoist(editor->deferral,
              profile_module(&editor->deferral->analysis->profile, effect->valuestring));
    if (any)
        return true;
    for (size_t i = 0; target && i < count; i++, target = target->next) {
        const cJSON *answer = cJSON_GetObjectItem(target, "names")->child;
        EACH_NAME(name, editor->deferral, statements[i]->statement)
        {
            if (!name->chosen)
                continue;
            if (!answer || cJSON_HasObjectItem(answer, "reason")) {
                name->left = copy_of(editor->deferral, answer ? answer : target, "reason");
                any = true;
            }
            answer = answer ? answer->next : NULL;
        }
    }
    return any;
}

cJSON *editor_choose(struct editor *editor)
{
    while (deferral_choose(editor->deferral)) {
        bool is_complete;
        if (!survey(editor, &is_complete))
            return NULL;
        if (!is_complete)
            continue;
        size_t count;
        struct name **statements = editor_statements(editor, &count);
        cJSON *patch = count ? editor_patch(editor, statements, count) : NULL;
        if (!patch || !take_refusals(editor, statements, count, patch))
            return patch;
        cJSON_Delete(patch);
    }
    return NULL;
}

/* The user's top-level packages and modules, and the entry scripts. */
static void add_own_files(struct deferral *deferral, cJSON *files)
{
    const struct profile *profile = &deferral->analysis->profile;
    struct arena *arena = &deferral->arena;
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        if (module->owner != OWNER_USER || !uses_file_of(module))
            continue;
        const struct module *parent = profile_module(profile, name_parent(arena, module->name));
        if (!parent || parent->owner != OWNER_USER || !uses_file_of(parent))
            cJSON_AddItemToArray(files,
                                 cJSON_CreateString(source_path(arena, module->span->track->process,
                                                                uses_file_of(module))));
    }
    const char *latest = NULL;
    for (size_t i = 0; i < deferral->name_count; i++) {
        const struct name *name = &deferral->names[i];
        if (name->holder || name->skips_editor || name->statement->file == latest)
            continue;
        latest = name->statement->file;
        cJSON_AddItemToArray(files, cJSON_CreateString(file_of(deferral, name->statement)));
    }
}

void editor_add_path(cJSON *settings, struct deferral *deferral, const struct process *process)
{
    cJSON *path = cJSON_AddArrayToObject(settings, "path");
    const struct string_list *folders = arg_list(process_path_at(process, INT64_MAX), KEY_PATH);
    for (size_t i = 0; i < folders->count; i++)
        cJSON_AddItemToArray(
            path, cJSON_CreateString(source_path(&deferral->arena, process, folders->items[i])));
}

void editor_for_plan(struct deferral *deferral)
{
    const struct process *process = deferral->analysis->profile.processes[0];
    cJSON *settings = source_settings(process);
    editor_add_path(settings, deferral, process);
    add_own_files(deferral, cJSON_AddArrayToObject(settings, "preview"));
    struct editor editor = {.deferral = deferral, .settings = settings};
    cJSON_Delete(editor_choose(&editor));
    cJSON_Delete(settings);
    if (!editor.error)
        return;
    for (size_t i = 0; i < deferral->name_count; i++)
        deferral_skip_editor(&deferral->names[i]);
    deferral_choose(deferral);
}

/* Two checks need the program's own interpreter, so this file only asks for them. It writes a JSON
 * request, runs the user's command, and reads the reply that the Python code in _trial has left.
 *
 *   imports   Does each edited module still import by itself, and does each moved import work?
 *             What fails is tried again without the edits, and counts only if it then works.
 *   effects   Does a deferred module, as it loads, change something that the program could miss? */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "analysis/deferral/hoist.h"
#include "cli/fix/checks.h"
#include "cli/fix/trial.h"

enum {
    SHOWN_EFFECTS = 3,
    THOROUGH_RUN = 3,
};

/* Adds a module to the request, and returns its list of moved statements, which is empty. */
static cJSON *add_module(cJSON *modules, const char *name, const char *file, bool is_script)
{
    cJSON *item = cJSON_CreateObject();
    bool is_package = strcmp(basename(file), "__init__.py") == 0;
    cJSON_AddStringToObject(item, "module", name);
    cJSON_AddStringToObject(item, "package", is_package ? name : name_parent(command_arena, name));
    cJSON_AddStringToObject(item, "file", file);
    cJSON_AddBoolToObject(item, "script", is_script);
    cJSON_AddItemToArray(modules, item);
    return cJSON_AddArrayToObject(item, "statements");
}

static const struct statement *statement_of(const struct session *session, const cJSON *target)
{
    double index = cJSON_GetNumberValue(cJSON_GetObjectItem(target, "statement"));
    return session->analysis->profile.statements[(size_t)index];
}

/* Adds an edited file's module, with each import that moved and the attributes read through it. */
static void add_edited(const struct session *session, cJSON *modules, const cJSON *file)
{
    cJSON *statements = NULL;
    const cJSON *target, *name;
    cJSON_ArrayForEach(target, cJSON_GetObjectItem(session->patch, "targets"))
    {
        if (!cJSON_HasObjectItem(target, "statement"))
            continue; /* only another command runs it */
        const struct statement *statement = statement_of(session, target);
        if (strcmp(path_from(command_arena, session->root, statement->file),
                   text_of(file, "file")) != 0)
            continue;
        if (!statements)
            statements = add_module(modules, text_of(file, "module"), statement->file,
                                    arg_is(statement->span->args, KEY_IMPORTER, "__main__"));
        cJSON_ArrayForEach(name, cJSON_GetObjectItem(target, "names"))
        {
            if (!cJSON_HasObjectItem(name, "attributes"))
                continue;
            cJSON *item = cJSON_CreateObject();
            cJSON_AddStringToObject(item, "code", text_of(name, "statement"));
            cJSON_AddStringToObject(item, "source", statement->target);
            cJSON_AddNumberToObject(item, "statement", (double)statement->index);
            cJSON_AddItemToObject(item, "attributes",
                                  cJSON_Duplicate(cJSON_GetObjectItem(name, "attributes"), true));
            cJSON_AddItemToArray(statements, item);
        }
    }
}

static const char *own_file(const struct module *module)
{
    return module && module->owner == OWNER_USER && module->span
               ? arg_text(module->span->args, KEY_ORIGIN)
               : NULL;
}

/* If a and b import each other, `import a` may work while `import b` fails. Start-up used to fix
 * which came first, and once they are deferred either may. So the request also gets each deferred
 * module that imported one that was still loading. */
static void add_cycles(const struct session *session, cJSON *modules)
{
    const struct profile *profile = &session->analysis->profile;
    bool *added = arena_array(command_arena, profile->module_count, sizeof *added);
    for (size_t i = 0; i < profile->statement_count; i++) {
        const struct span *import = profile->statements[i]->span;
        if (!arg_flag(import->args, KEY_PARTIAL) || !import->module ||
            name_is_within(import->module->name, import->name))
            continue;
        const struct module *module = profile_module_of(profile, import->module);
        if (own_file(module) && deferral_unloads(&session->deferral, module) &&
            !added[module->index])
            add_module(modules, module->name, own_file(module), false);
        added[module->index] = true;
    }
}

static cJSON *request_for(const struct session *session)
{
    cJSON *request = cJSON_CreateObject(), *modules = cJSON_AddArrayToObject(request, "modules");
    const cJSON *file;
    cJSON_ArrayForEach(file, cJSON_GetObjectItem(session->patch, "files"))
        add_edited(session, modules, file);
    const struct args *latest = process_path_at(session->process, INT64_MAX);
    const struct string_list *path = arg_list(latest, KEY_PATH);
    cJSON_AddItemToObject(request, "path", cJSON_CreateStringArray(path->items, (int)path->count));
    cJSON_AddNumberToObject(request, "seconds", (int)(session->limit_ns / 1000000000) + 1);
    return request;
}

static void print_starts(FILE *list, const cJSON *modules)
{
    const cJSON *item;
    cJSON_ArrayForEach(item, modules)
        fprintf(list, "%s%c%s%c", name_head(command_arena, text_of(item, "module")), 0,
                text_of(item, "file"), 0);
}

/* The imports check must begin before any edited code has run. This lists the top-level packages
 * and the files that hold such code, so that the program can stop at the first. The list is not
 * JSON, because importing json to read it would change what the program has loaded. */
static bool write_starts(const struct session *session, const cJSON *request)
{
    FILE *list = fopen(arena_printf(command_arena, "%sentries", session->folder), "we");
    if (!list)
        return false;
    print_starts(list, cJSON_GetObjectItem(request, "modules"));
    print_starts(list, cJSON_GetObjectItem(session->patch, "files"));
    return fclose(list) == 0;
}

/* Runs the user's command with a check inside it. Importing the modules in a Python of our own
 * would be unsafe: one may act as it loads, and would then not see an argument such as --dry-run.
 * Returns the reply's lines as an array, or NULL if the check did not finish. */
static cJSON *ask(struct session *session, enum side side, const char *check, const cJSON *request)
{
    const char *path = arena_printf(command_arena, "%srequest", session->folder);
    const char *reply = arena_printf(command_arena, "%s.reply", path);
    char *text = memory_checked(cJSON_PrintUnformatted(request));
    unlink(reply);
    if (!write_text(path, text) || !write_starts(session, request))
        session_fail(session, "cannot write %s: %s", path, strerror(errno));
    cJSON_free(text);
    trial_run(session, (struct trial){.side = side, .check = check});
    cJSON *lines = cJSON_CreateArray();
    bool is_done = false;
    for (char *rest = read_text(reply), *line; rest && (line = strtok_r(rest, "\n", &rest));) {
        cJSON *item = cJSON_Parse(line);
        is_done |= cJSON_HasObjectItem(item, "done");
        cJSON_AddItemToArray(lines, item);
    }
    if (is_done)
        return lines;
    cJSON_Delete(lines);
    return NULL;
}

/* Whether one of the failures has the same text as `wanted` under each of the keys. */
static bool has_failure(const cJSON *failures, const cJSON *wanted, const char *const *keys)
{
    const cJSON *failure;
    cJSON_ArrayForEach(failure, failures)
    {
        size_t i = 0;
        while (keys[i] && strcmp(text_of(failure, keys[i]), text_of(wanted, keys[i])) == 0)
            i++;
        if (!keys[i])
            return true;
    }
    return false;
}

/* Whether the unedited program had this failure too. If the module did not import at all then,
 * none of its failures is new: an edit has only moved the error to one of its statements. */
static bool failed_before(const cJSON *before, const cJSON *failure)
{
    static const char *const keys[] = {"module", "code", "attribute", NULL};
    cJSON *whole = cJSON_CreateObject();
    cJSON_AddStringToObject(whole, "module", text_of(failure, "module"));
    bool failed = has_failure(before, failure, keys) || has_failure(before, whole, keys);
    cJSON_Delete(whole);
    return failed;
}

static const char *words_failure(const cJSON *failure)
{
    const char *module = text_of(failure, "module"), *error = text_of(failure, "error");
    const char *attribute = text_of(failure, "attribute"), *code = text_of(failure, "code");
    if (cJSON_HasObjectItem(failure, "building"))
        return arena_printf(command_arena, "%s builds an object later, and that %s", module,
                            text_of(failure, "building"));
    if (!*code)
        return arena_printf(command_arena, "%s no longer imports by itself: %s", module, error);
    return arena_printf(command_arena, "`%s` no longer works in %s: %s",
                        *attribute ? attribute : code, module, error);
}

/* Keeps in the request only the modules that these failures are of. Returns whether any is left. */
static bool keep_failed(cJSON *request, const cJSON *failures)
{
    cJSON *modules = cJSON_GetObjectItem(request, "modules");
    for (cJSON *item = modules->child, *next; item; item = next) {
        next = item->next;
        if (!has_failure(failures, item, (const char *[]){"module", NULL}))
            cJSON_Delete(cJSON_DetachItemViaPointer(modules, item));
    }
    return modules->child;
}

/* Describes the first failure that the edits cause, or returns NULL. The request is cut down to
 * that module, so that the search for the edit at fault can repeat it quickly. */
static const char *first_new_failure(struct session *session, cJSON *request)
{
    cJSON *after = ask(session, AFTER, "imports", request);
    session->imports_checked = after;
    cJSON *before = keep_failed(request, after) ? ask(session, BEFORE, "imports", request) : NULL;
    cJSON *found = cJSON_CreateArray();
    const cJSON *failure;
    cJSON_ArrayForEach(failure, after) if (!found->child && cJSON_HasObjectItem(failure, "error") &&
                                           !failed_before(before, failure))
        cJSON_AddItemToArray(found, cJSON_Duplicate(failure, true));
    session->not_alone = 0;
    cJSON_ArrayForEach(failure, before) session->not_alone +=
        cJSON_HasObjectItem(failure, "error") && !*text_of(failure, "code");
    const char *words = keep_failed(request, found) ? words_failure(found->child) : NULL;
    cJSON_Delete(found);
    cJSON_Delete(after);
    cJSON_Delete(before);
    return words;
}

const char *check_imports(struct session *session)
{
    cJSON_Delete(session->failed_import);
    session->failed_import = request_for(session);
    add_cycles(session, cJSON_GetObjectItem(session->failed_import, "modules"));
    return first_new_failure(session, session->failed_import);
}

const char *check_failed_import(struct session *session)
{
    cJSON *request = cJSON_Duplicate(session->failed_import, true);
    const char *words = first_new_failure(session, request);
    cJSON_Delete(request);
    return words;
}

/* Tells the effects check which modules no longer load and from which files they came, which are
 * the user's own, and which packages some other library imports too. */
static void add_deferred(struct session *session, const bool *gone, cJSON *request)
{
    const struct profile *profile = &session->analysis->profile;
    cJSON *deferred = cJSON_AddArrayToObject(request, "deferred");
    cJSON *origins = cJSON_AddObjectToObject(request, "origins");
    cJSON *own = cJSON_AddObjectToObject(request, "own");
    cJSON_AddStringToObject(request, "root", session->root);
    cJSON *shared = cJSON_AddArrayToObject(request, "shared");
    cJSON *unneeded = cJSON_AddArrayToObject(request, "unneeded");
    if (!session->was_deferred)
        session->was_deferred = arena_array(command_arena, profile->module_count, sizeof(bool));
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        bool goes = (gone ? gone[i] : deferral_unloads(&session->deferral, module)) &&
                    module_is_loaded(module);
        session->was_deferred[i] |= goes;
        if (session->was_deferred[i])
            cJSON_AddItemToArray(goes ? deferred : unneeded, cJSON_CreateString(module->name));
        if (module->span && arg_is(module->span->args, KEY_KIND, KIND_SOURCE))
            cJSON_AddStringToObject(origins, module->name,
                                    arg_text_or(module->span->args, KEY_ORIGIN, ""));
        if (own_file(module))
            cJSON_AddStringToObject(own, module->name, own_file(module));
    }
    for (size_t i = 0; i < profile->statement_count; i++) {
        const struct statement *statement = profile->statements[i];
        const char *package = name_head(command_arena, statement->target);
        if (statement->owner != OWNER_USER &&
            !name_is_within(arg_text_or(statement->span->args, KEY_IMPORTER, ""), package))
            cJSON_AddItemToArray(shared, cJSON_CreateString(package));
    }
}

static bool is_accepted(const struct session *session, const struct module *module)
{
    for (size_t i = 0; i < session->accepted_count; i++)
        if (name_is_within(module->name, session->accepted[i]))
            return true;
    return false;
}

/* Whether a line of the reply is against one statement. The user may accept what an object does,
 * by naming the module that the statement imports. */
static bool is_against_statement(const struct session *session, const cJSON *line)
{
    const struct module *source =
        profile_module(&session->analysis->profile, text_of(line, "source"));
    return cJSON_HasObjectItem(line, "statement") &&
           !(cJSON_HasObjectItem(line, "building") && source && is_accepted(session, source));
}

/* `gone` is by module, or NULL for what the model expects to go. */
static cJSON *ask_for_effects(struct session *session, const bool *gone)
{
    cJSON *request = request_for(session);
    add_deferred(session, gone, request);
    cJSON *lines = NULL;
    /* In a large program, a run may only learn where to look: see _trial/looks.py. */
    for (int run = 1; run == 1 || (lines && cJSON_HasObjectItem(lines->child, "again")); run++) {
        cJSON_Delete(lines);
        if (run == THOROUGH_RUN)
            cJSON_AddTrueToObject(request, "thorough");
        lines = ask(session, AFTER, "effects", request);
    }
    session->effects_checked = lines;
    cJSON_Delete(request);
    return lines;
}

const char *check_effects(struct session *session, const struct profile *edited)
{
    cJSON *lines = ask_for_effects(session, session_gone(session, edited));
    const char *failure = NULL;
    for (const cJSON *line = lines ? lines->child : NULL; line && !failure; line = line->next) {
        const struct module *module =
            profile_module(&session->analysis->profile, text_of(line, "module"));
        if (is_against_statement(session, line))
            failure = words_failure(line);
        else if (module && cJSON_HasObjectItem(line, "effect") && !is_accepted(session, module))
            failure = arena_printf(command_arena, "%s no longer loads, and importing it %s",
                                   module->name, text_of(line, "effect"));
    }
    cJSON_Delete(lines);
    return failure;
}

bool leave_effects(struct session *session)
{
    cJSON *lines = ask_for_effects(session, NULL);
    bool any = false;
    size_t kept = 0;
    const cJSON *line;
    cJSON_ArrayForEach(line, lines)
    {
        const struct module *module =
            profile_module(&session->analysis->profile, text_of(line, "module"));
        if (is_against_statement(session, line))
            any |= deferral_leave(
                &session->deferral, statement_of(session, line),
                arena_printf(command_arena, "when it is deferred, %s", words_failure(line)));
        if (!module || !cJSON_HasObjectItem(line, "effect") || is_accepted(session, module))
            continue;
        const char *why =
            arena_printf(command_arena, "importing %s %s", module->name, text_of(line, "effect"));
        bool is_hoisted = hoist(&session->deferral, module);
        if (is_hoisted && module->owner != OWNER_USER)
            notes_add(
                &session->result.notes,
                "%s still loads at start-up, since %s. If that may come late, pass --accept %s.",
                module->name, why, module->name);
        if ((is_hoisted || deferral_keep_loaded(&session->deferral, module, why)) &&
            ++kept <= SHOWN_EFFECTS)
            session_progress("  keeping an import: %s", why);
    }
    if (kept > SHOWN_EFFECTS)
        session_progress("  and %zu more like these", kept - SHOWN_EFFECTS);
    cJSON_Delete(lines);
    return any || kept;
}

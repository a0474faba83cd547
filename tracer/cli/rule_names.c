#include "cli/rule_names.h"

#include <dirent.h>
#include <fnmatch.h>
#include <string.h>

#include "analysis/doctor/installed/distributions.h"
#include "analysis/doctor/installed/installed.h"
#include "base/output.h"
#include "base/paths.h"
#include "cli/command.h"
#include "cli/source_call.h"

struct folders {
    const char **items;
    size_t count;
};

static void add_meaning(struct pattern *pattern, const char *module)
{
    for (size_t i = 0; i < pattern->meaning_count; i++)
        if (name_is_within(module, pattern->meanings[i]))
            return;
    ARENA_APPEND(command_arena, pattern->meanings, pattern->meaning_count,
                 arena_printf(command_arena, "%s", module));
}

/* The .dist-info and .egg-info of every project on the program's sys.path. */
static struct folders find_metadata(const struct run_set *run_set)
{
    struct folders found = {0};
    for (size_t i = 0; i < run_set->folder_count; i++) {
        DIR *folder = opendir(run_set->folders[i]);
        for (const struct dirent *entry; folder && (entry = readdir(folder));)
            if (TEXT_IS_ONE_OF(name_tail(entry->d_name), "dist-info", "egg-info"))
                ARENA_APPEND(command_arena, found.items, found.count,
                             path_from(command_arena, run_set->folders[i],
                                       arena_printf(command_arena, "%s", entry->d_name)));
        if (folder)
            closedir(folder);
    }
    return found;
}

/* Python is started only for a name that some metadata has: NAME-VERSION.dist-info. */
static bool add_installed(struct pattern *pattern, const struct folders *metadata)
{
    cJSON *request = cJSON_CreateObject(), *reply = NULL;
    cJSON_AddStringToObject(request, "request", "projects");
    cJSON *folders = cJSON_AddArrayToObject(request, "metadata");
    for (size_t i = 0; i < metadata->count; i++) {
        const char *name = basename(metadata->items[i]);
        const char *stem =
            arena_printf(command_arena, "%.*s", (int)(strrchr(name, '.') - name), name);
        if (is_same_project(text_before(command_arena, stem, "-"), pattern->text))
            cJSON_AddItemToArray(folders, cJSON_CreateString(metadata->items[i]));
    }
    const char *why = NULL;
    bool answered = !folders->child || (reply = source_call(command_arena, NULL, request, &why));
    const cJSON *module;
    cJSON_ArrayForEach(module, cJSON_GetObjectItem(reply, "modules"))
        add_meaning(pattern, module->valuestring);
    cJSON_Delete(request);
    cJSON_Delete(reply);
    return answered ||
           fail_false("cannot tell which modules the project %s has: %s", pattern->text, why);
}

/* YAML is yaml, and zope-interface is zope.interface. But importlib-metadata is not Python's own
 * importlib.metadata. */
static void add_respelled(struct pattern *pattern, const struct run_set *run_set)
{
    const char *loose = "";
    for (const char *letter = pattern->text; *letter; letter++)
        loose = *letter == '-' ? arena_printf(command_arena, "%s[-_.]", loose)
                               : arena_printf(command_arena, "%s%c", loose, *letter);
    for (size_t i = 0; i < run_set->modules.count; i++) {
        const char *name = run_set->modules.items[i]->name;
        if (fnmatch(loose, name, FNM_NOESCAPE | FNM_CASEFOLD) != 0)
            continue;
        const struct module *module = profile_module(&run_set->typical->profile, name);
        if (!strchr(pattern->text, '-') || !module || module->owner != OWNER_STDLIB)
            add_meaning(pattern, name);
    }
}

static enum module_state highest_state(const struct pattern *pattern, const struct run_set *run_set)
{
    enum module_state state = MODULE_UNSEEN;
    for (size_t i = 0; i < run_set->modules.count; i++) {
        const struct measured *module = run_set->modules.items[i];
        if (module->state > state && pattern_covers(pattern, module->name))
            state = module->state;
    }
    return state;
}

static bool resolve(struct pattern *pattern, const struct run_set *run_set,
                    const struct folders *metadata)
{
    enum module_state state = highest_state(pattern, run_set);
    if (state > MODULE_NOT_FOUND)
        return true;
    if (!add_installed(pattern, metadata))
        return false;
    /* If the project has a module of its own name, the rule means only that module. Otherwise
     * forbidding setuptools would also forbid its _distutils_hack, which every program loads. */
    for (size_t i = 0; i < pattern->meaning_count; i++)
        if (name_is_within(pattern->meanings[i], pattern->text))
            pattern->meaning_count = 0;
    /* The rest needs no files, so it holds for a trace from another machine. */
    if (!pattern->meaning_count && module_of_project(pattern->text))
        add_meaning(pattern, module_of_project(pattern->text));
    if (!pattern->meaning_count && state == MODULE_UNSEEN)
        add_respelled(pattern, run_set);
    return true;
}

bool rule_names_resolve(struct rules *rules, const struct run_set *run_set)
{
    struct folders metadata = find_metadata(run_set);
    for (size_t i = 0; i < rules->allowed.count; i++)
        if (!resolve(&rules->allowed.items[i], run_set, &metadata))
            return false;
    for (size_t i = 0; i < rules->forbidden.count; i++) {
        struct pattern *pattern = &rules->forbidden.items[i];
        if (!resolve(pattern, run_set, &metadata))
            return false;
        if (strchr(pattern->text, '-') && !pattern->meaning_count &&
            highest_state(pattern, run_set) == MODULE_UNSEEN)
            return fail_false("cannot judge 'forbid %s': it is no module's name, and no project "
                              "of that name was found here. Give the name that is imported",
                              pattern->text);
    }
    return true;
}

/* `from module import name`, where the module has finished and has no such name. */
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/edits.h"
#include "analysis/doctor/places.h"
#include "analysis/doctor/source.h"

enum {
    MOST_FILES_READ = 200
};

static bool is_collection_class(const char *name)
{
    static const char *const names[] = {
        "Callable",       "Container",       "Hashable",   "Iterable", "Iterator", "Mapping",
        "MutableMapping", "MutableSequence", "MutableSet", "Sequence", "Set",      "Sized"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* The submodule that defines the name, or NULL. */
static const char *home_of(struct doctor *doctor, const struct fault *fault,
                           const struct search_path *path)
{
    if (strcmp(fault->name, "collections") == 0 && is_collection_class(fault->missing))
        return "collections.abc";
    const struct string_list *files = path->count ? path->entries[0].names : NULL;
    for (size_t i = 0; files && i < files->count && i < MOST_FILES_READ; i++) {
        const char *file = SAY(doctor, "%s/%s", path->entries[0].folder, files->items[i]);
        const char *stem = name_head(doctor->arena, files->items[i]);
        const struct string_list *lines =
            *stem == '_' ? NULL : source_lines(doctor, fault->root, file);
        size_t line = source_binding(lines, fault->missing, 0);
        if (lines && line && !text_after(lines->items[line - 1], "from "))
            return name_join(doctor->arena, fault->name, stem);
    }
    return NULL;
}

static void suggest(struct doctor *doctor, struct finding *finding, const struct fault *fault,
                    const char *origin, enum owner owner)
{
    static const struct search_path nowhere;
    bool thorough = doctor_may_search(doctor, finding);
    const struct search_path *path =
        thorough ? package_path(doctor, fault->root, fault->name) : &nowhere;
    const struct string_list *lines = source_lines(doctor, fault->root, thorough ? origin : NULL);
    const char *home = home_of(doctor, fault, path);
    if (home) {
        finding->fix = SAY(doctor, "Import %s from %s.", fault->missing, home);
        if (arg_list(fault->import->args, KEY_FROMLIST)->count == 1)
            suggest_import(doctor, finding, fault->import,
                           spelled_like(doctor, fault->import, home));
        return;
    }
    struct near_names near = {.wanted = fault->missing};
    source_offer_bindings(doctor, lines, &near);
    for (size_t i = 0; i < path->count; i++)
        offer_modules_in(doctor, &near, path->entries[i].folder);
    size_t hidden = source_inner_binding(lines, fault->missing);
    if (hidden) {
        cite_file(doctor, finding, origin, (int64_t)hidden,
                  SAY(doctor,
                      "%s is bound here, in a block that does not bind it in the module at import",
                      fault->missing));
        finding->fix = SAY(doctor, "Bind %s at the top level of %s.", fault->missing, fault->name);
    } else if (near.count && strcmp(near.names[0], fault->missing) != 0) {
        finding->fix = SAY(doctor, "Did you mean %s?", near.names[0]);
        suggest_name(doctor, finding, fault->import, fault->missing, near.names[0]);
    } else if (!origin && path->count) {
        finding->fix =
            SAY(doctor,
                "Install the project that provides %s.%s. If the folder is left over or misnamed, "
                "remove it or give it its code.",
                fault->name, fault->missing);
    } else if (owner == OWNER_INSTALLED) {
        const char *importer = arg_text_or(fault->import->args, KEY_IMPORTER, "the importer");
        finding->fix = SAY(doctor, "Install a version of %s that has it, or %s.",
                           name_head(doctor->arena, fault->name),
                           site_owner(fault->import) == OWNER_INSTALLED
                               ? SAY(doctor, "a version of %s that does not need it",
                                     name_head(doctor->arena, importer))
                               : "use what has replaced it");
    } else if (owner == OWNER_STDLIB) {
        finding->fix = SAY(doctor, "Python %s does not have it: look up which versions do.",
                           arg_text_or(process_of(fault->root)->header, KEY_PYTHON, "here"));
    } else {
        finding->fix = SAY(doctor, "Define it in %s, or check that this is the %s that you mean.",
                           fault->name, fault->name);
    }
}

bool explain_missing_name(struct doctor *doctor, const struct fault *fault)
{
    if (!fault->missing)
        return false;
    if (explain_implicit_relative(doctor, fault))
        return true;
    const struct process *process = process_of(fault->root);
    const struct span *module = doctor_run_of(doctor, process, fault->name);
    const char *origin = module ? arg_text(module->args, KEY_ORIGIN) : NULL;
    struct finding *finding = fault_report_absence(doctor, fault, fault->name);
    finding->message = SAY(doctor, "%s has nothing called %s.", fault->name, fault->missing);
    if (finding->severity == SEVERITY_BENIGN)
        return true;

    const struct search_path *path = package_path(doctor, fault->root, fault->name);
    if (origin && strchr(origin, '/'))
        cite_file(doctor, finding, NULL, 0, SAY(doctor, "%s is %s", fault->name, origin));
    else if (path->count && !origin)
        finding->message = SAY(doctor, "%s It is only the folder %s, which has no __init__.py.",
                               finding->message, short_path(fault->root, path->entries[0].folder));
    suggest(doctor, finding, fault, origin, owner_of(process, fault->name, origin));
    recast_if_swallowed(doctor, finding, fault, false);
    return true;
}

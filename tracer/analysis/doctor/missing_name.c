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
static const char *home_of(struct exam *exam, const struct fault *fault,
                           const struct search_path *path)
{
    if (strcmp(fault->name, "collections") == 0 && is_collection_class(fault->missing))
        return "collections.abc";
    const struct string_list *files = path->count ? path->entries[0].names : NULL;
    for (size_t i = 0; files && i < files->count && i < MOST_FILES_READ; i++) {
        const char *file = SAY(exam, "%s/%s", path->entries[0].folder, files->items[i]);
        const char *stem = name_head(exam->arena, files->items[i]);
        const struct string_list *lines =
            *stem == '_' ? NULL : source_lines(exam, fault->root, file);
        size_t line = source_binding(lines, fault->missing, 0);
        if (lines && line && !text_after(lines->items[line - 1], "from "))
            return name_join(exam->arena, fault->name, stem);
    }
    return NULL;
}

static void suggest(struct exam *exam, struct finding *finding, const struct fault *fault,
                    const char *origin, enum owner owner)
{
    static const struct search_path nowhere;
    bool thorough = exam_may_search(exam, finding);
    const struct search_path *path =
        thorough ? package_path(exam, fault->root, fault->name) : &nowhere;
    const struct string_list *lines = source_lines(exam, fault->root, thorough ? origin : NULL);
    const char *home = home_of(exam, fault, path);
    if (home) {
        finding->fix = SAY(exam, "Import %s from %s.", fault->missing, home);
        if (arg_list(fault->import->args, KEY_FROMLIST)->count == 1)
            suggest_import(exam, finding, fault->import, spelled_like(exam, fault->import, home));
        return;
    }
    struct near_names near = {.wanted = fault->missing};
    source_offer_bindings(exam, lines, &near);
    for (size_t i = 0; i < path->count; i++)
        offer_modules_in(exam, &near, path->entries[i].folder);
    size_t hidden = source_inner_binding(lines, fault->missing);
    if (hidden) {
        cite_file(exam, finding, origin, (int64_t)hidden,
                  SAY(exam,
                      "%s is bound here, in a block that does not bind it in the module at import",
                      fault->missing));
        finding->fix = SAY(exam, "Bind %s at the top level of %s.", fault->missing, fault->name);
    } else if (near.count && strcmp(near.names[0], fault->missing) != 0) {
        finding->fix = SAY(exam, "Did you mean %s?", near.names[0]);
        suggest_name(exam, finding, fault->import, fault->missing, near.names[0]);
    } else if (!origin && path->count) {
        finding->fix =
            SAY(exam,
                "Install the project that provides %s.%s. If the folder is left over or misnamed, "
                "remove it or give it its code.",
                fault->name, fault->missing);
    } else if (owner == OWNER_INSTALLED) {
        const char *importer = arg_text_or(fault->import->args, KEY_IMPORTER, "the importer");
        finding->fix = SAY(exam, "Install a version of %s that has it, or %s.",
                           name_head(exam->arena, fault->name),
                           site_owner(fault->import) == OWNER_INSTALLED
                               ? SAY(exam, "a version of %s that does not need it",
                                     name_head(exam->arena, importer))
                               : "use what has replaced it");
    } else if (owner == OWNER_STDLIB) {
        finding->fix = SAY(exam, "Python %s does not have it: look up which versions do.",
                           arg_text_or(process_of(fault->root)->header, KEY_PYTHON, "here"));
    } else {
        finding->fix = SAY(exam, "Define it in %s, or check that this is the %s that you mean.",
                           fault->name, fault->name);
    }
}

bool explain_missing_name(struct exam *exam, const struct fault *fault)
{
    if (!fault->missing)
        return false;
    if (explain_implicit_relative(exam, fault))
        return true;
    const struct process *process = process_of(fault->root);
    const struct span *module = exam_run_of(exam, process, fault->name);
    const char *origin = module ? arg_text(module->args, KEY_ORIGIN) : NULL;
    struct finding *finding = fault_report_absence(exam, fault, fault->name);
    finding->message = SAY(exam, "%s has nothing called %s.", fault->name, fault->missing);
    if (finding->severity == SEVERITY_BENIGN)
        return true;

    const struct search_path *path = package_path(exam, fault->root, fault->name);
    if (origin && strchr(origin, '/'))
        cite_file(exam, finding, NULL, 0, SAY(exam, "%s is %s", fault->name, origin));
    else if (path->count && !origin)
        finding->message = SAY(exam, "%s It is only the folder %s, which has no __init__.py.",
                               finding->message, short_path(fault->root, path->entries[0].folder));
    suggest(exam, finding, fault, origin, owner_of(process, fault->name, origin));
    recast_if_swallowed(exam, finding, fault, false);
    return true;
}

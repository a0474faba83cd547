/* `from module import name`, where the module has finished and has no such name. */
#include "analysis/doctor/facts/facts.h"
#include "analysis/doctor/installed/installed.h"
#include "analysis/doctor/ownership.h"
#include "analysis/doctor/structure/structure.h"

/* The module that has the name, or NULL. */
static const char *home_of(struct doctor *doctor, const struct import_error *error)
{
    if (strcmp(error->name, "collections") == 0 && is_collection_class(error->missing))
        return "collections.abc";
    struct home home = home_of_name(doctor, error->root, error->name, error->missing);
    return home_is_meant(doctor, home, error->name) ? home.module : NULL;
}

static void suggest(struct doctor *doctor, struct finding *finding,
                    const struct import_error *error, const char *origin, enum owner owner)
{
    static const struct search_path nowhere;
    bool thorough = doctor_may_search(doctor, finding);
    const struct search_path *path =
        thorough ? package_path(doctor, error->root, error->name) : &nowhere;
    const struct string_list *lines = source_lines(doctor, error->root, thorough ? origin : NULL);
    const char *home = thorough ? home_of(doctor, error) : NULL;
    if (home) {
        finding->fix = FORMAT(doctor, "Import %s from %s.", error->missing, home);
        suggest_at(doctor, finding, error->import,
                   (struct source_change){"module", .from = error->missing,
                                          .to = spelled_like(doctor, error->import, home)});
        return;
    }
    struct near_names near = {.wanted = error->missing};
    source_offer_bindings(doctor, lines, &near);
    for (size_t i = 0; i < path->count; i++)
        offer_modules_in(doctor, &near, path->entries[i].folder);
    size_t hidden = source_definition_line(doctor, lines, error->missing);
    if (hidden) {
        add_evidence_at(
            doctor, finding, origin, (int64_t)hidden,
            FORMAT(doctor,
                   "%s is bound here, in a block that does not bind it in the module at import",
                   error->missing));
        finding->fix =
            FORMAT(doctor, "Bind %s at the top level of %s.", error->missing, error->name);
    } else if (near.count && strcmp(near.names[0], error->missing) != 0) {
        finding->fix = FORMAT(doctor, "Did you mean %s?", near.names[0]);
    } else if (!origin && path->count) {
        finding->fix = FORMAT(
            doctor,
            "Install the project that provides %s.%s. If the folder is left over or misnamed, "
            "remove it or give it its code.",
            error->name, error->missing);
    } else if (owner == OWNER_INSTALLED) {
        const char *importer = arg_text_or(error->import->args, KEY_IMPORTER, "the importer");
        finding->fix = FORMAT(doctor, "Install a version of %s that has it, or %s.",
                              name_head(doctor->arena, error->name),
                              site_owner(error->import) == OWNER_INSTALLED
                                  ? FORMAT(doctor, "a version of %s that does not need it",
                                           name_head(doctor->arena, importer))
                                  : "use what has replaced it");
    } else if (owner == OWNER_STDLIB) {
        finding->fix = FORMAT(doctor, "Python %s does not have it: look up which versions do.",
                              arg_text_or(process_of(error->root)->header, KEY_PYTHON, "here"));
    } else if (is_own_file(doctor, error->root, origin)) {
        finding->fix = FORMAT(doctor, "Define it in %s, or stop importing it.", error->name);
    } else {
        finding->fix = fix_without_cause(doctor, finding);
    }
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    if (!error->missing)
        return false;
    if (explain_implicit_relative(doctor, error))
        return true;
    const struct process *process = process_of(error->root);
    const struct span *module = find_module_span(doctor, process, error->name);
    const char *origin = origin_of(module);
    struct finding *finding =
        error_report_missing(doctor, error, FINDING_MISSING_NAME, error->name);
    finding->message = FORMAT(doctor, "%s has nothing called %s.", error->name, error->missing);
    if (finding->severity == SEVERITY_BENIGN)
        return true;

    const struct search_path *path = package_path(doctor, error->root, error->name);
    if (origin && strchr(origin, '/'))
        ADD_EVIDENCE(doctor, finding, "%s is %s", error->name, origin);
    else if (path->count && !origin)
        EXTEND(doctor, finding->message, "It is only the folder %s, which has no __init__.py.",
               short_path(error->root, path->entries[0].folder));
    suggest(doctor, finding, error, origin, owner_of(process, error->name, origin));
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

const struct diagnosis missing_name_diagnosis = {.explain = explain};

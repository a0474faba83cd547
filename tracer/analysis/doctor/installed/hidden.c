/* The other side of shadowing: the user's file has what an import wants, but is never reached. */
#include "analysis/doctor/diagnosis.h"
#include "analysis/doctor/ownership.h"

static bool would_satisfy(struct doctor *doctor, const struct import_error *error,
                          const char *folder)
{
    const char *file = module_file_in(doctor, folder, error->name);
    return file &&
           (!error->missing ||
            module_file_in(doctor, folder, name_join(doctor->arena, error->name, error->missing)) ||
            source_binding_line(doctor, source_lines(doctor, error->root, file), error->missing,
                                0));
}

static const char *reason_for(struct doctor *doctor, const struct span *winner, const char *loser)
{
    const char *origin = origin_of(winner);
    if (!origin)
        return "Python had loaded a module of that name before the program began";
    if (!strchr(origin, '/'))
        return FORMAT(doctor, "Python has a %s module of that name, which comes before sys.path",
                      origin);
    return names_in(doctor, loser) && !folder_has(doctor, loser, "__init__.py")
               ? FORMAT(doctor, "a folder without __init__.py gives way to %s", origin)
               : FORMAT(doctor, "%s is found first", origin);
}

static void report(struct doctor *doctor, const struct import_error *error,
                   const struct span *winner, const char *top, const char *file)
{
    const char *loser =
        text_after(basename(file), "__init__.") ? path_folder(doctor->arena, file) : file;
    struct finding *finding = error_report(doctor, error, FINDING_HIDDEN, top);
    finding->message =
        FORMAT(doctor, "The %s %s has what the import asks for, but is never imported: %s.",
               strcmp(name_tail(loser), "py") == 0 ? "file" : "folder",
               short_path(error->root, loser), reason_for(doctor, winner, loser));
    finding->fix = "Rename it, and change the imports that mean it.";
    finding->command =
        invocation_rename(doctor, error->root, loser, path_with_own_name(doctor->arena, loser));
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    if (error->raised || !error->import || site_owner(error->import) != OWNER_USER ||
        import_is_relative(error->import) || !(error->missing || strchr(error->name, '.')))
        return false;
    const struct process *process = process_of(error->root);
    const char *top = name_head(doctor->arena, error->name);
    const struct span *winner = find_module_span(doctor, process, top);
    const char *origin = origin_of(winner);
    if (winner ? !origin : !string_list_has(arg_list(process->header, KEY_PRELOADED), top))
        return false;

    origin = origin && strchr(origin, '/') ? canonical_path(doctor, winner, origin) : NULL;
    const struct search_path *path = search_path_at(doctor, error->root);
    const char *own = absolute_at(doctor, error->root, file_of(error->root));
    for (size_t i = 0;
         i < path->count + (own && arg_is(error->root->args, KEY_IMPORTER, "__main__")); i++) {
        const char *folder =
            i < path->count ? path->entries[i].folder : path_folder(doctor->arena, own);
        const char *file = module_file_in(doctor, folder, top);
        if (file && owner_of(process, NULL, file) == OWNER_USER &&
            would_satisfy(doctor, error, folder) && is_project_file(doctor, error->root, file) &&
            !(origin && (strcmp(canonical_path(doctor, error->root, file), origin) == 0 ||
                         strcmp(path_folder(doctor->arena, origin), folder) == 0))) {
            report(doctor, error, winner, top, file);
            return true;
        }
    }
    return false;
}

const struct diagnosis hidden_diagnosis = {.explain = explain};

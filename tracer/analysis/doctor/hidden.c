/* The other side of shadowing: the user's file has what an import wants, but is never reached. */
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/launch.h"
#include "analysis/doctor/places.h"
#include "analysis/doctor/source.h"

static bool would_satisfy(struct doctor *doctor, const struct fault *fault, const char *folder)
{
    const char *file = module_file_in(doctor, folder, fault->name);
    return file &&
           (!fault->missing ||
            module_file_in(doctor, folder, name_join(doctor->arena, fault->name, fault->missing)) ||
            source_binding(source_lines(doctor, fault->root, file), fault->missing, 0));
}

static const char *reason_for(struct doctor *doctor, const struct span *winner, const char *loser)
{
    const char *origin = winner ? arg_text(winner->args, KEY_ORIGIN) : NULL;
    if (!origin)
        return "Python had loaded a module of that name before the program began";
    if (!strchr(origin, '/'))
        return SAY(doctor, "Python has a %s module of that name, which comes before sys.path",
                   origin);
    return names_in(doctor, loser) && !folder_has(doctor, loser, "__init__.py")
               ? SAY(doctor, "a folder without __init__.py gives way to %s", origin)
               : SAY(doctor, "%s is found first", origin);
}

static void report(struct doctor *doctor, const struct fault *fault, const struct span *winner,
                   const char *top, const char *file)
{
    const char *loser =
        text_after(basename(file), "__init__.") ? path_folder(doctor->arena, file) : file;
    struct finding *finding = fault_report(doctor, fault, FINDING_SHADOWED, top);
    finding->message =
        SAY(doctor, "The %s %s has what the import asks for, but is never imported: %s.",
            strcmp(name_tail(loser), "py") == 0 ? "file" : "folder", short_path(fault->root, loser),
            reason_for(doctor, winner, loser));
    finding->fix = "Rename it, and change the imports that mean it.";
    finding->command =
        launch_rename(doctor, fault->root, loser, path_with_own_name(doctor->arena, loser));
}

bool explain_by_hidden_file(struct doctor *doctor, const struct fault *fault)
{
    if (fault->raised || !fault->import || site_owner(fault->import) != OWNER_USER ||
        arg_number(fault->import->args, KEY_LEVEL) || !(fault->missing || strchr(fault->name, '.')))
        return false;
    const struct process *process = process_of(fault->root);
    const char *top = name_head(doctor->arena, fault->name);
    const struct span *winner = doctor_run_of(doctor, process, top);
    const char *origin = winner ? arg_text(winner->args, KEY_ORIGIN) : NULL;
    if (winner ? !origin : !string_list_has(arg_list(process->header, KEY_PRELOADED), top))
        return false;

    origin = origin && strchr(origin, '/') ? identity_at(doctor, winner, origin) : NULL;
    const struct search_path *path = search_path_at(doctor, fault->root);
    const char *own = absolute_at(doctor, fault->root, arg_text(fault->root->args, KEY_FILE));
    for (size_t i = 0;
         i < path->count + (own && arg_is(fault->root->args, KEY_IMPORTER, "__main__")); i++) {
        const char *folder =
            i < path->count ? path->entries[i].folder : path_folder(doctor->arena, own);
        const char *file = module_file_in(doctor, folder, top);
        if (file && owner_of(process, NULL, file) == OWNER_USER &&
            would_satisfy(doctor, fault, folder) &&
            !(origin && (strcmp(identity_at(doctor, fault->root, file), origin) == 0 ||
                         strcmp(path_folder(doctor->arena, origin), folder) == 0))) {
            report(doctor, fault, winner, top, file);
            return true;
        }
    }
    return false;
}

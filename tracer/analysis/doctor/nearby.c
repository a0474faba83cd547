/* Looks for a missing module around the program, where sys.path does not reach. */
#include <string.h>

#include "analysis/doctor/launch.h"
#include "analysis/doctor/remedies.h"
#include "analysis/doctor/source.h"

enum {
    MOST_LEVELS_UP = 4,
    MOST_SUBFOLDERS = 200
};

/* A folder without __init__.py must hold what the import goes on to name. */
static const char *supplied_by(struct doctor *doctor, const struct absence *absence,
                               const char *folder)
{
    return module_file_in(doctor, folder, SAY(doctor, "%s%s", absence->tail, absence->rest));
}

static bool offer_folder(struct doctor *doctor, const struct absence *absence, const char *folder)
{
    const char *file = supplied_by(doctor, absence, folder);
    const char *importer =
        absolute_at(doctor, absence->span, arg_text(absence->span->args, KEY_FILE));
    if (!file || (importer && strcmp(file, importer) == 0))
        return false;
    struct finding *finding = absence->finding;
    finding->message = SAY(doctor, "%s There is %s, but %s is not on sys.path.", finding->message,
                           short_path(absence->span, file), folder);
    for (size_t i = 0; folder_has(doctor, folder, "__init__.py") && i < absence->searched->count;
         i++) {
        const char *package =
            path_as_name(doctor->arena, absence->searched->entries[i].folder, folder);
        if (package && name_is_importable(package)) {
            finding->fix =
                SAY(doctor, "It is part of the package %s. Use its whole name.", package);
            import_instead(doctor, absence, name_join(doctor->arena, package, absence->tail));
            return true;
        }
    }
    struct launch launch = launch_of(doctor, process_of(absence->span));
    launch_add_path(doctor, &launch, folder, NULL);
    finding->command = launch_command(doctor, &launch);
    finding->fix = launch.isolated ? "Install the project: under -E and -I, PYTHONPATH is ignored."
                                   : "Install the project, or put that folder on the path.";
    return true;
}

static bool offer_subfolders(struct doctor *doctor, const struct absence *absence,
                             const char *folder)
{
    const struct string_list *names = names_in(doctor, folder);
    for (size_t i = 0, tried = 0; names && i < names->count && tried < MOST_SUBFOLDERS; i++) {
        const char *name = names->items[i];
        if (*name == '.' || !strchr(name, '/'))
            continue;
        tried++;
        const char *inside = path_from(doctor->arena, folder, name);
        const char *file = supplied_by(doctor, absence, inside);
        if (file && !names_in(doctor, file) && offer_folder(doctor, absence, inside))
            return true;
    }
    return false;
}

bool by_folder_nearby(struct doctor *doctor, const struct absence *absence)
{
    if (*absence->parent || (site_owner(absence->span) != OWNER_USER &&
                             arg_is(absence->span->args, KEY_VIA, "statement")))
        return false;
    const char *here = absolute_at(doctor, absence->span, ".");
    const char *own =
        site_owner(absence->span) == OWNER_USER
            ? absolute_at(doctor, absence->span, arg_text(absence->span->args, KEY_FILE))
            : NULL;
    own = own ? path_folder(doctor->arena, own) : here;
    const char *folder = own;
    for (int i = 0; i < MOST_LEVELS_UP && strcmp(folder, "/") != 0; i++) {
        if (offer_folder(doctor, absence, folder) ||
            offer_folder(doctor, absence, path_from(doctor->arena, folder, "src")))
            return true;
        folder = path_folder(doctor->arena, folder);
    }
    if (offer_folder(doctor, absence, here) || offer_subfolders(doctor, absence, own) ||
        offer_subfolders(doctor, absence, here))
        return true;
    /* An entry that names the package itself, where it should name the folder above. */
    for (size_t i = 0; i < absence->searched->count; i++) {
        folder = absence->searched->entries[i].folder;
        if (strcmp(name_head(doctor->arena, basename(folder)), absence->tail) == 0 &&
            offer_folder(doctor, absence, path_folder(doctor->arena, folder)))
            return true;
    }
    return false;
}

bool by_other_environment(struct doctor *doctor, const struct absence *absence)
{
    static const char *const usual_names[] = {".venv", "venv", "env"};
    for (size_t i = 0; !*absence->parent && i < COUNT_OF(usual_names); i++) {
        const char *root = absolute_at(doctor, absence->span, usual_names[i]);
        const char *version =
            names_starting(names_in(doctor, SAY(doctor, "%s/lib", root)), "python3");
        if (!version ||
            !supplied_by(doctor, absence, SAY(doctor, "%s/lib/%ssite-packages", root, version)))
            continue;
        struct launch launch = launch_of(doctor, process_of(absence->span));
        launch.python = launch_path(doctor, &launch, SAY(doctor, "%s/bin/python", root));
        absence->finding->command = launch_command(doctor, &launch);
        absence->finding->fix = SAY(doctor,
                                    "It is installed in the virtual environment %s, which "
                                    "this Python does not use. Activate that.",
                                    usual_names[i]);
        return true;
    }
    return false;
}

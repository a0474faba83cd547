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
static const char *supplied_by(struct exam *exam, const struct absence *absence, const char *folder)
{
    return module_file_in(exam, folder, SAY(exam, "%s%s", absence->tail, absence->rest));
}

static bool offer_folder(struct exam *exam, const struct absence *absence, const char *folder)
{
    const char *file = supplied_by(exam, absence, folder);
    const char *importer =
        absolute_at(exam, absence->span, arg_text(absence->span->args, KEY_FILE));
    if (!file || (importer && strcmp(file, importer) == 0))
        return false;
    struct finding *finding = absence->finding;
    finding->message = SAY(exam, "%s There is %s, but %s is not on sys.path.", finding->message,
                           short_path(absence->span, file), folder);
    for (size_t i = 0; folder_has(exam, folder, "__init__.py") && i < absence->searched->count;
         i++) {
        const char *package =
            path_as_name(exam->arena, absence->searched->entries[i].folder, folder);
        if (package && name_is_importable(package)) {
            finding->fix = SAY(exam, "It is part of the package %s. Use its whole name.", package);
            import_instead(exam, absence, name_join(exam->arena, package, absence->tail));
            return true;
        }
    }
    struct launch launch = launch_of(exam, process_of(absence->span));
    launch_add_path(exam, &launch, folder, NULL);
    finding->command = launch_command(exam, &launch);
    finding->fix = launch.isolated ? "Install the project: under -E and -I, PYTHONPATH is ignored."
                                   : "Install the project, or put that folder on the path.";
    return true;
}

static bool offer_subfolders(struct exam *exam, const struct absence *absence, const char *folder)
{
    const struct string_list *names = names_in(exam, folder);
    for (size_t i = 0, tried = 0; names && i < names->count && tried < MOST_SUBFOLDERS; i++) {
        const char *name = names->items[i];
        if (*name == '.' || !strchr(name, '/'))
            continue;
        tried++;
        const char *inside = path_from(exam->arena, folder, name);
        const char *file = supplied_by(exam, absence, inside);
        if (file && !names_in(exam, file) && offer_folder(exam, absence, inside))
            return true;
    }
    return false;
}

bool by_folder_nearby(struct exam *exam, const struct absence *absence)
{
    if (*absence->parent || (site_owner(absence->span) != OWNER_USER &&
                             arg_is(absence->span->args, KEY_VIA, "statement")))
        return false;
    const char *here = absolute_at(exam, absence->span, ".");
    const char *own =
        site_owner(absence->span) == OWNER_USER
            ? absolute_at(exam, absence->span, arg_text(absence->span->args, KEY_FILE))
            : NULL;
    own = own ? path_folder(exam->arena, own) : here;
    const char *folder = own;
    for (int i = 0; i < MOST_LEVELS_UP && strcmp(folder, "/") != 0; i++) {
        if (offer_folder(exam, absence, folder) ||
            offer_folder(exam, absence, path_from(exam->arena, folder, "src")))
            return true;
        folder = path_folder(exam->arena, folder);
    }
    if (offer_folder(exam, absence, here) || offer_subfolders(exam, absence, own) ||
        offer_subfolders(exam, absence, here))
        return true;
    /* An entry that names the package itself, where it should name the folder above. */
    for (size_t i = 0; i < absence->searched->count; i++) {
        folder = absence->searched->entries[i].folder;
        if (strcmp(name_head(exam->arena, basename(folder)), absence->tail) == 0 &&
            offer_folder(exam, absence, path_folder(exam->arena, folder)))
            return true;
    }
    return false;
}

bool by_other_environment(struct exam *exam, const struct absence *absence)
{
    static const char *const usual_names[] = {".venv", "venv", "env"};
    for (size_t i = 0; !*absence->parent && i < COUNT_OF(usual_names); i++) {
        const char *root = absolute_at(exam, absence->span, usual_names[i]);
        const char *version = names_starting(names_in(exam, SAY(exam, "%s/lib", root)), "python3");
        if (!version ||
            !supplied_by(exam, absence, SAY(exam, "%s/lib/%ssite-packages", root, version)))
            continue;
        struct launch launch = launch_of(exam, process_of(absence->span));
        launch.python = launch_path(exam, &launch, SAY(exam, "%s/bin/python", root));
        absence->finding->command = launch_command(exam, &launch);
        absence->finding->fix = SAY(exam,
                                    "It is installed in the virtual environment %s, which "
                                    "this Python does not use. Activate that.",
                                    usual_names[i]);
        return true;
    }
    return false;
}

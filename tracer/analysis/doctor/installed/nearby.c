/* Looks for a missing module around the program, where sys.path does not reach. */
#include "analysis/doctor/installed/installed.h"

enum {
    MOST_LEVELS_UP = 4,
    MOST_SUBFOLDERS = 200
};

void import_instead(struct doctor *doctor, const struct missing_module *missing, const char *name)
{
    name = FORMAT(doctor, "%s%s", name, missing->rest);
    const struct span *import = missing->error->import;
    if (import)
        suggest_import(doctor, missing->finding, import, spelled_like(doctor, import, name));
    else
        missing->finding->command = invocation_with_module(doctor, missing->span, name);
}

/* A folder without __init__.py must hold what the import goes on to name. */
static const char *supplied_by(struct doctor *doctor, const struct missing_module *missing,
                               const char *folder)
{
    return module_file_in(doctor, folder, FORMAT(doctor, "%s%s", missing->tail, missing->rest));
}

static bool offer_folder(struct doctor *doctor, const struct missing_module *missing,
                         const char *folder)
{
    const char *file = supplied_by(doctor, missing, folder);
    const char *importer = absolute_at(doctor, missing->span, file_of(missing->span));
    if (!file || (importer && strcmp(file, importer) == 0))
        return false;
    struct finding *finding = missing->finding;
    EXTEND(doctor, finding->message, "There is %s, but %s is not on sys.path.",
           short_path(missing->span, file), folder);
    for (size_t i = 0; folder_has(doctor, folder, "__init__.py") && i < missing->searched->count;
         i++) {
        const char *package =
            path_as_name(doctor->arena, missing->searched->entries[i].folder, folder);
        if (package && name_is_importable(package)) {
            finding->fix =
                FORMAT(doctor, "It is part of the package %s. Use its whole name.", package);
            import_instead(doctor, missing, name_join(doctor->arena, package, missing->tail));
            return true;
        }
    }
    struct invocation invocation = invocation_of(doctor, process_of(missing->span));
    invocation_add_path(doctor, &invocation, folder, NULL);
    finding->command = invocation_command(doctor, &invocation);
    finding->fix = invocation.isolated
                       ? "Install the project: under -E and -I, PYTHONPATH is ignored."
                       : "Install the project, or put that folder on the path.";
    return true;
}

static bool offer_subfolders(struct doctor *doctor, const struct missing_module *missing,
                             const char *folder)
{
    const struct string_list *names = names_in(doctor, folder);
    for (size_t i = 0, tried = 0; names && i < names->count && tried < MOST_SUBFOLDERS; i++) {
        const char *name = names->items[i];
        if (*name == '.' || !strchr(name, '/'))
            continue;
        tried++;
        const char *inside = path_from(doctor->arena, folder, name);
        const char *file = supplied_by(doctor, missing, inside);
        if (file && !names_in(doctor, file) && offer_folder(doctor, missing, inside))
            return true;
    }
    return false;
}

bool by_folder_nearby(struct doctor *doctor, const struct missing_module *missing)
{
    if (*missing->parent || (site_owner(missing->span) != OWNER_USER &&
                             arg_is(missing->span->args, KEY_VIA, via_names[VIA_STATEMENT])))
        return false;
    const char *here = absolute_at(doctor, missing->span, ".");
    const char *own = site_owner(missing->span) == OWNER_USER
                          ? absolute_at(doctor, missing->span, file_of(missing->span))
                          : NULL;
    own = own ? path_folder(doctor->arena, own) : here;
    const char *folder = own;
    for (int i = 0; i < MOST_LEVELS_UP && strcmp(folder, "/") != 0; i++) {
        if (offer_folder(doctor, missing, folder) ||
            offer_folder(doctor, missing, path_from(doctor->arena, folder, "src")))
            return true;
        folder = path_folder(doctor->arena, folder);
    }
    if (offer_folder(doctor, missing, here) || offer_subfolders(doctor, missing, own) ||
        offer_subfolders(doctor, missing, here))
        return true;
    /* An entry that names the package itself, where it should name the folder above. */
    for (size_t i = 0; i < missing->searched->count; i++) {
        folder = missing->searched->entries[i].folder;
        if (strcmp(name_head(doctor->arena, basename(folder)), missing->tail) == 0 &&
            offer_folder(doctor, missing, path_folder(doctor->arena, folder)))
            return true;
    }
    return false;
}

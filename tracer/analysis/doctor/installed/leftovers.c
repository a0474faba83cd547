/* What an uninstall or an upgrade left behind, and Python takes for the module. */
#include "analysis/doctor/installed/distributions.h"

static const char *removal_of(struct doctor *doctor, const struct span *span, const char *path)
{
    return invocation_rename(doctor, span, path, FORMAT(doctor, "%s.leftover", path));
}

/* pip renames numpy to ~umpy while it removes it. */
static struct finding *explain_interrupted(struct doctor *doctor, const struct absence *absence)
{
    for (size_t i = 0; !*absence->parent && i < absence->searched->count; i++) {
        const char *folder = absence->searched->entries[i].folder;
        const char *renamed = FORMAT(doctor, "~%s/", absence->tail + 1);
        if (!folder_has(doctor, folder, renamed))
            continue;
        struct finding *finding =
            absence_report(doctor, absence, FINDING_LEFTOVERS, absence->whole);
        finding->message = FORMAT(doctor,
                                  "There is no %s, but there is %s/%s: pip renames a package so "
                                  "while it removes or upgrades it, and did not finish.",
                                  absence->whole, folder, renamed);
        finding->fix = "Delete the folders there that start with ~, and install the project again.";
        return finding;
    }
    return NULL;
}

static bool holds_code(struct doctor *doctor, const char *folder, int depth)
{
    const struct string_list *names = names_in(doctor, folder);
    for (size_t i = 0; names && i < names->count; i++)
        if (strchr(names->items[i], '/')
                ? !depth || holds_code(doctor, path_from(doctor->arena, folder, names->items[i]),
                                       depth - 1)
                : TEXT_IS_ONE_OF(name_tail(names->items[i]), "py", "so"))
            return true;
    return false;
}

static struct finding *explain_empty_folder(struct doctor *doctor, const struct absence *absence)
{
    if (!absence->holder || origin_of(absence->holder) || absence->searched->count != 1)
        return NULL;
    const char *folder = absence->searched->entries[0].folder;
    if (!below_site_packages(folder) || !names_in(doctor, folder) ||
        holds_code(doctor, folder, 4) || distribution_of(doctor, absence->span, folder))
        return NULL;
    struct finding *finding = absence_report(doctor, absence, FINDING_LEFTOVERS, absence->parent);
    finding->message = FORMAT(
        doctor,
        "%s is not installed. The folder %s holds no code and belongs to no distribution, as "
        "after an uninstall, but Python imports it as an empty namespace package.",
        absence->parent, folder);
    finding->fix = FORMAT(doctor, "Delete the folder, and install the project that provides %s.",
                          absence->parent);
    return finding;
}

/* A package comes before a module of its name, and an extension before source. Reports a `module`
 * that no RECORD lists, beside a listed one. */
static const struct distribution *hidden_owner(struct doctor *doctor, const struct span *module,
                                               const char **stale, const char **hidden)
{
    const char *file = module ? absolute_at(doctor, module, origin_of(module)) : NULL;
    if (!file || !below_site_packages(file))
        return NULL;
    *stale = text_after(basename(file), "__init__.py") ? path_folder(doctor->arena, file) : file;
    *hidden = FORMAT(doctor, "%s/%s.py", path_folder(doctor->arena, *stale),
                     name_head(doctor->arena, basename(*stale)));
    if (strcmp(*hidden, file) == 0 ||
        !folder_has(doctor, path_folder(doctor->arena, *hidden), basename(*hidden)) ||
        distribution_of(doctor, module, file))
        return NULL;
    return distribution_of(doctor, module, *hidden);
}

static void describe_stale(struct doctor *doctor, struct finding *finding,
                           const struct distribution *owner, const char *stale, const char *hidden)
{
    finding->message = FORMAT(
        doctor, "%s belongs to no installed distribution, and Python takes it before %s, from %s.",
        short_path(finding->span, stale), short_path(finding->span, hidden), owner->title);
    finding->fix = "It is probably left from another version. Move it away.";
    finding->command = removal_of(doctor, finding->span, stale);
}

static struct finding *explain_absence(struct doctor *doctor, const struct absence *absence)
{
    const char *stale, *hidden;
    const struct distribution *owner = hidden_owner(doctor, absence->holder, &stale, &hidden);
    if (!owner)
        return absence->holder ? explain_empty_folder(doctor, absence)
                               : explain_interrupted(doctor, absence);
    struct finding *finding = absence_report(doctor, absence, FINDING_LEFTOVERS, absence->parent);
    describe_stale(doctor, finding, owner, stale, hidden);
    return finding;
}

/* A source file in an installed package that no RECORD lists, and that no longer fits the rest. */
static bool explain_unlisted(struct doctor *doctor, const struct import_error *error)
{
    const struct span *module = error->root->module;
    if (!module || error->raised || !error->broken || error->outcome == OUTCOME_CAUGHT ||
        origin_owner(module) != OWNER_INSTALLED)
        return false;
    const char *top = name_head(doctor->arena, module->name);
    const struct distribution *owner =
        distribution_of_module(doctor, find_module_span(doctor, process_of(module), top));
    if (!owner || !name_is_within(error->name, top) || distribution_of_module(doctor, module))
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_LEFTOVERS, module->name);
    finding->message =
        FORMAT(doctor,
               "%s is not one of the files of %s, and needs what that version lacks. "
               "It is probably left from another.",
               short_path(module, origin_of(module)), owner->title);
    finding->fix =
        FORMAT(doctor, "Uninstall %s, delete what remains of %s/%s, and install it again.",
               owner->name, owner->root, top);
    return true;
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const char *stale, *hidden;
    const struct span *module = error->raised ? error->raised : error->root->module;
    const struct distribution *owner =
        error->broken ? hidden_owner(doctor, module, &stale, &hidden) : NULL;
    if (!owner)
        return explain_unlisted(doctor, error);
    struct finding *finding = error_report(doctor, error, FINDING_LEFTOVERS, module->name);
    describe_stale(doctor, finding, owner, stale, hidden);
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

const struct diagnosis leftovers_diagnosis = {.explain = explain,
                                              .explain_absence = explain_absence};

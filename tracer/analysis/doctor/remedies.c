#include "analysis/doctor/remedies.h"

#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/edits.h"
#include "analysis/doctor/known_names.h"
#include "analysis/doctor/launch.h"
#include "analysis/doctor/places.h"
#include "analysis/doctor/source.h"

void import_instead(struct doctor *doctor, const struct absence *absence, const char *name)
{
    name = SAY(doctor, "%s%s", name, absence->rest);
    if (absence->fault->import) {
        suggest_import(doctor, absence->finding, absence->fault->import,
                       spelled_like(doctor, absence->fault->import, name));
        return;
    }
    struct launch launch = launch_of(doctor, process_of(absence->span));
    launch.program = SAY(doctor, " -m %s", words_shell_quoted(doctor->arena, name));
    absence->finding->command = launch_command(doctor, &launch);
}

static bool by_main_file(struct doctor *doctor, const struct absence *absence)
{
    if (absence->fault->import || strcmp(absence->tail, "__main__") != 0)
        return false;
    absence->finding->fix =
        SAY(doctor, "Add a __main__.py to %s, or give -m one of its modules.", absence->parent);
    return true;
}

static bool by_path_for_name(struct doctor *doctor, const struct absence *absence)
{
    const char *given = SAY(doctor, "%s%s", absence->finding->module, absence->rest);
    const char *name = strchr(given, '/')
                           ? path_as_name(doctor->arena, "/", path_from(doctor->arena, "/", given))
                           : NULL;
    if (!name || !module_file_in(doctor, absolute_at(doctor, absence->span, "."), name))
        return false;
    absence->finding->fix = SAY(doctor, "Give the module's name, %s, and not its path.", name);
    struct absence whole = *absence;
    whole.rest = "";
    import_instead(doctor, &whole, name);
    return true;
}

static bool by_python_version(struct doctor *doctor, const struct absence *absence)
{
    const struct known_name *known = known_name(absence->finding->module);
    long minor = python_minor(process_of(absence->span));
    if (!known || known->change == NAME_OF_PROJECT)
        return false;
    if (known->change == NAME_RENAMED) {
        absence->finding->fix =
            SAY(doctor, "That is its name in Python 2. Use %s.", known->instead);
        import_instead(doctor, absence, known->instead);
    } else if (known->change == NAME_REMOVED && minor >= known->minor) {
        absence->finding->fix = SAY(doctor, "Python 3.%d removed it from the standard library. %s.",
                                    known->minor, known->instead);
    } else if (known->change == NAME_ADDED && minor && minor < known->minor) {
        absence->finding->fix = SAY(doctor, "It is new in Python 3.%d, and this is 3.%ld. %s.",
                                    known->minor, minor, known->instead);
    }
    return absence->finding->fix;
}

/* It is in a folder that was searched. */
static bool by_file_passed_over(struct doctor *doctor, const struct absence *absence)
{
    for (size_t i = 0; i < absence->searched->count; i++) {
        const char *folder = absence->searched->entries[i].folder;
        const char *file = module_file_in(doctor, folder, absence->tail);
        if (file && strstr(basename(file), ".cpython-3") &&
            !is_for_this_python(doctor, absence->span, file))
            absence->finding->fix = SAY(doctor,
                                        "%s was built for another Python or machine. Build or "
                                        "install it again with this one.",
                                        short_path(absence->span, file));
        else if (file)
            absence->finding->fix = SAY(doctor,
                                        "%s is there now. If the program itself writes it, call "
                                        "importlib.invalidate_caches() before the import.",
                                        short_path(absence->span, file));
        else if (folder_has(doctor, folder, SAY(doctor, "%s.pyx", absence->tail)))
            absence->finding->fix = SAY(doctor, "Compile %s.pyx: only its Cython source is in %s.",
                                        absence->tail, folder);
        if (absence->finding->fix)
            return true;
    }
    return false;
}

static bool by_attribute(struct doctor *doctor, const struct absence *absence)
{
    const struct span *package = doctor_run_of(doctor, process_of(absence->span), absence->parent);
    const char *origin = package ? arg_text(package->args, KEY_ORIGIN) : NULL;
    if (!absence->fault->import ||
        !source_binding(source_lines(doctor, absence->span, origin), absence->tail, 0))
        return false;
    suggest_attribute(doctor, absence->finding, absence->fault->import, absence->parent);
    return true;
}

static bool by_standard_name(struct doctor *doctor, const struct absence *absence)
{
    const struct process *process = process_of(absence->span);
    if (!string_list_has(arg_list(process->header, KEY_STDLIB_MODULES), absence->finding->module))
        return false;
    absence->finding->fix =
        SAY(doctor,
            "%s is a standard module that this Python lacks. Either it is for another "
            "system, or Python was built or packaged without it: install your distribution's "
            "package for it, or another build of Python.",
            absence->tail);
    return true;
}

static bool by_near_name(struct doctor *doctor, const struct absence *absence)
{
    if (known_name(absence->finding->module))
        return false;
    struct near_names near = {.wanted = absence->tail};
    for (size_t i = 0; i < absence->searched->count; i++)
        offer_modules_in(doctor, &near, absence->searched->entries[i].folder);
    const struct string_list *standard =
        arg_list(*absence->parent ? NULL : process_of(absence->span)->header, KEY_STDLIB_MODULES);
    for (size_t i = 0; i < standard->count; i++)
        near_names_offer(&near, standard->items[i]);
    const char *file = arg_text_or(absence->span->args, KEY_FILE, "");
    if (!near.count || strcmp(near.names[0], name_head(doctor->arena, basename(file))) == 0)
        return false;
    const char *name = name_join(doctor->arena, absence->parent, near.names[0]);
    if (!name_is_importable(name)) {
        absence->finding->fix = SAY(doctor, "Rename %s to %s: an import statement cannot spell it.",
                                    near.names[0], absence->tail);
        return true;
    }
    absence->finding->fix = SAY(doctor, "Did you mean %s?%s", name,
                                *absence->parent ? "" : " If not, install what provides it.");
    import_instead(doctor, absence, name);
    return true;
}

/* A module's name is no safe guess at a project's: anyone may publish under it. */
static bool by_installing(struct doctor *doctor, const struct absence *absence)
{
    const struct known_name *known = known_name(absence->finding->module);
    const char *python = launch_of(doctor, process_of(absence->span)).python;
    if (known && known->change == NAME_OF_PROJECT) {
        absence->finding->fix =
            SAY(doctor, "Install %s, which provides it, for this Python.", known->instead);
        absence->finding->command = SAY(doctor, "%s -m pip install %s", python, known->instead);
    } else if (*absence->parent) {
        absence->finding->fix = SAY(doctor,
                                    "Check that this copy of %s is the one you mean, and that "
                                    "its version has %s.",
                                    absence->parent, absence->tail);
    } else {
        absence->finding->fix =
            SAY(doctor,
                "Install the project that provides it with `%s -m pip install`, "
                "or put its folder on PYTHONPATH.",
                python);
    }
    return true;
}

/* The first that applies is the fix, and the last always does. */
void remedy_absence(struct doctor *doctor, struct finding *finding, const struct fault *fault,
                    const char *name)
{
    static bool (*const remedies[])(struct doctor *, const struct absence *) = {
        by_main_file,     by_path_for_name,     by_file_passed_over, by_attribute,
        by_folder_nearby, by_other_environment, by_python_version,   by_standard_name,
        by_near_name,     by_installing};
    const char *asked =
        fault->import ? fault->name : launch_of(doctor, process_of(fault->root)).module;
    struct absence absence = {
        .finding = finding,
        .fault = fault,
        .span = fault->root,
        .parent = name_parent(doctor->arena, name),
        .tail = name_tail(name),
        .rest = asked && name_is_within(asked, name) ? asked + strlen(name) : "",
    };
    absence.searched = *absence.parent ? package_path(doctor, fault->root, absence.parent)
                                       : search_path_at(doctor, fault->root);
    size_t i = doctor_may_search(doctor, finding) ? 0 : COUNT_OF(remedies) - 1;
    while (!remedies[i](doctor, &absence))
        i++;
}

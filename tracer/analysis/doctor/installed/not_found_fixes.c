/* What to do about a module that was not found. */
#include "analysis/doctor/facts/facts.h"
#include "analysis/doctor/installed/distributions.h"
#include "analysis/doctor/installed/installed.h"
#include "analysis/doctor/ownership.h"

static bool by_main_file(struct doctor *doctor, const struct missing_module *missing)
{
    if (missing->error->import || strcmp(missing->tail, "__main__") != 0)
        return false;
    missing->finding->fix =
        FORMAT(doctor, "Add a __main__.py to %s, or give -m one of its modules.", missing->parent);
    return true;
}

static bool by_path_for_name(struct doctor *doctor, const struct missing_module *missing)
{
    const char *given = FORMAT(doctor, "%s%s", missing->finding->module, missing->rest);
    const char *name = strchr(given, '/')
                           ? path_as_name(doctor->arena, "/", path_from(doctor->arena, "/", given))
                           : NULL;
    if (!name || !module_file_in(doctor, absolute_at(doctor, missing->span, "."), name))
        return false;
    missing->finding->fix = FORMAT(doctor, "Give the module's name, %s, and not its path.", name);
    struct missing_module whole = *missing;
    whole.rest = "";
    import_instead(doctor, &whole, name);
    return true;
}

static bool by_python_2_name(struct doctor *doctor, const struct missing_module *missing)
{
    const struct known_name *known = known_name(missing->finding->module);
    if (!known || known->change != NAME_RENAMED)
        return false;
    missing->finding->fix = FORMAT(doctor, "That is its name in Python 2. Use %s.", known->instead);
    import_instead(doctor, missing, known->instead);
    return true;
}

static bool by_other_python(struct doctor *doctor, const struct missing_module *missing)
{
    struct other_python other = *missing->parent
                                    ? (struct other_python){0}
                                    : other_python_with(doctor, missing->span, missing->tail);
    if (!other.file)
        return false;
    missing->finding->fix = FORMAT(doctor,
                                   "It is installed for %s. Use that, or install it for the "
                                   "Python that ran.",
                                   other.words);
    struct invocation invocation = invocation_of(doctor, process_of(missing->span));
    if (other.executable) {
        invocation.python = invocation_path(doctor, &invocation, other.executable);
        missing->finding->command = invocation_command(doctor, &invocation);
    }
    return true;
}

/* Another module of its package has all that the import takes from it. */
static bool by_new_home(struct doctor *doctor, const struct missing_module *missing)
{
    const struct span *import = missing->error->import;
    if (!*missing->parent || !import)
        return false;
    const char *package = name_head(doctor->arena, missing->parent);
    const struct string_list *names = arg_list(import->args, KEY_FROMLIST);
    const char *home = NULL;
    for (size_t i = 0; i < names->count && (home || !i); i++) {
        struct home its = home_of_name(doctor, import, package, names->items[i]);
        home = home_is_meant(doctor, its, missing->parent) && (!i || strcmp(its.module, home) == 0)
                   ? its.module
                   : NULL;
    }
    if (!home || !is_own_file(doctor, import, file_of(import)))
        return false;
    missing->finding->fix =
        FORMAT(doctor, "%s has what the import names. Take it from there.", home);
    suggest_import(doctor, missing->finding, import, spelled_like(doctor, import, home));
    return true;
}

/* It is in a folder that was searched. */
static bool by_file_passed_over(struct doctor *doctor, const struct missing_module *missing)
{
    for (size_t i = 0; !missing->finding->fix && i < missing->searched->count; i++) {
        const char *folder = missing->searched->entries[i].folder;
        const char *file = module_file_in(doctor, folder, missing->tail);
        if (file)
            missing->finding->fix = FORMAT(doctor,
                                           "%s is there now. If the program itself writes it, call "
                                           "importlib.invalidate_caches() before the import.",
                                           short_path(missing->span, file));
        else if (folder_has(doctor, folder, FORMAT(doctor, "%s.pyx", missing->tail)))
            missing->finding->fix = FORMAT(
                doctor, "Compile %s.pyx: only its Cython source is in %s.", missing->tail, folder);
    }
    return missing->finding->fix;
}

static bool by_attribute(struct doctor *doctor, const struct missing_module *missing)
{
    const struct span *package =
        find_module_span(doctor, process_of(missing->span), missing->parent);
    const struct string_list *lines = source_lines(doctor, missing->span, origin_of(package));
    size_t line = source_binding_line(doctor, lines, missing->tail, 0);
    if (!missing->error->import || !lines || !line)
        return false;
    /* What the package takes from elsewhere for its own use is only a namesake. */
    const char *from = source_imported(lines->items[line - 1]);
    if (from && *from != '.' &&
        !name_is_within(text_before(doctor->arena, from, " "), missing->parent))
        return false;
    suggest_attribute(doctor, missing->finding, missing->error->import, missing->parent);
    return true;
}

/* Python has it, in one of its own folders that is no longer on sys.path. */
static bool by_standard_folder(struct doctor *doctor, const struct missing_module *missing)
{
    const char *library = arg_text(process_of(missing->span)->header, KEY_STDLIB);
    if (!library || *missing->parent)
        return false;
    const char *const folders[] = {library, FORMAT(doctor, "%s/lib-dynload", library)};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (!missing->searched->count ||
            search_path_index(missing->searched, folders[i]) < missing->searched->count ||
            !module_file_in(doctor, folders[i], missing->tail))
            continue;
        missing->finding->fix =
            FORMAT(doctor,
                   "This Python has it, in %s, but that folder is not on sys.path. Where the "
                   "program sets sys.path, keep Python's own entries; or check PYTHONHOME.",
                   folders[i]);
        return true;
    }
    return false;
}

static bool by_standard_name(struct doctor *doctor, const struct missing_module *missing)
{
    const struct process *process = process_of(missing->span);
    if (!string_list_has(arg_list(process->header, KEY_STDLIB_MODULES), missing->finding->module))
        return false;
    missing->finding->fix =
        FORMAT(doctor,
               "%s is a standard module that this Python lacks. Either it is for another "
               "system, or Python was built or packaged without it: install your distribution's "
               "package for it, or another build of Python.",
               missing->tail);
    return true;
}

static bool by_near_name(struct doctor *doctor, const struct missing_module *missing)
{
    if (known_name(missing->finding->module))
        return false;
    struct near_names near = {.wanted = missing->tail};
    for (size_t i = 0; i < missing->searched->count; i++)
        offer_modules_in(doctor, &near, missing->searched->entries[i].folder);
    const struct string_list *standard =
        arg_list(*missing->parent ? NULL : process_of(missing->span)->header, KEY_STDLIB_MODULES);
    for (size_t i = 0; i < standard->count; i++)
        near_names_offer(&near, standard->items[i]);
    const char *file = arg_text_or(missing->span->args, KEY_FILE, "");
    if (!near.count || strcmp(near.names[0], name_head(doctor->arena, basename(file))) == 0)
        return false;
    const char *name = name_join(doctor->arena, missing->parent, near.names[0]);
    if (!name_is_importable(name)) {
        missing->finding->fix =
            FORMAT(doctor, "Rename %s to %s: an import statement cannot spell it.", near.names[0],
                   missing->tail);
        return true;
    }
    missing->finding->fix = FORMAT(doctor, "Did you mean %s?%s", name,
                                   *missing->parent ? "" : " If not, install what provides it.");
    /* A near name may be another thing. It takes a difference of case alone to edit the source,
     * or the file's own use of that name. */
    if (!missing->error->import || strcasecmp(near.names[0], missing->tail) == 0)
        import_instead(doctor, missing, name);
    else if (!*missing->parent && !arg_list(missing->error->import->args, KEY_FROMLIST)->count)
        suggest_at(
            doctor, missing->finding, missing->error->import,
            (struct source_change){"misspelt", .to = FORMAT(doctor, "%s%s", name, missing->rest)});
    return true;
}

/* A module's name is no safe guess at a project's: anyone may publish under it. */
static bool by_installing(struct doctor *doctor, const struct missing_module *missing)
{
    const struct known_name *known = known_name(missing->finding->module);
    const char *python = invocation_of(doctor, process_of(missing->span)).python;
    if (known && known->change == NAME_OF_PROJECT) {
        missing->finding->fix =
            FORMAT(doctor, "Install %s, which provides it, for this Python.", known->instead);
        missing->finding->command = FORMAT(doctor, "%s -m pip install %s", python, known->instead);
    } else if (*missing->parent) {
        const struct distribution *owner = distribution_of_module(
            doctor, find_module_span(doctor, process_of(missing->span), missing->parent));
        missing->finding->fix =
            owner ? FORMAT(doctor,
                           "%s does not have it. Use a release or an add-on that does, or what "
                           "has replaced it.",
                           owner->title)
                  : fix_without_cause(doctor, missing->finding);
    } else {
        missing->finding->fix =
            FORMAT(doctor,
                   "Install the project that provides it with `%s -m pip install`, "
                   "or put its folder on PYTHONPATH.",
                   python);
    }
    return true;
}

/* The first that applies is the fix, and the last always does. */
void suggest_for_missing_module(struct doctor *doctor, struct finding *finding,
                                const struct import_error *error, const char *name)
{
    static bool (*const fixes[])(struct doctor *, const struct missing_module *) = {
        by_main_file,       by_path_for_name, by_file_passed_over, by_attribute,
        by_standard_folder, by_folder_nearby, by_other_python,     by_python_2_name,
        by_standard_name,   by_new_home,      by_near_name,        by_installing};
    const char *asked =
        error->import ? error->name : invocation_of(doctor, process_of(error->root)).module;
    struct missing_module missing = {
        .finding = finding,
        .error = error,
        .span = error->root,
        .parent = name_parent(doctor->arena, name),
        .tail = name_tail(name),
        .rest = asked && name_is_within(asked, name) ? asked + strlen(name) : "",
    };
    missing.searched = *missing.parent ? package_path(doctor, error->root, missing.parent)
                                       : search_path_at(doctor, error->root);
    size_t i = doctor_may_search(doctor, finding) ? 0 : COUNT_OF(fixes) - 1;
    while (!fixes[i](doctor, &missing))
        i++;
}

/* A dotted name that goes on after reaching a plain module. */
#include "analysis/doctor/ownership.h"
#include "analysis/doctor/structure/structure.h"

/* The part of the name that is a module and no package, or NULL. */
static const char *plain_module(struct doctor *doctor, const struct import_error *error)
{
    if (error->message)
        return strstr(error->message, "is not a package")
                   ? text_quoted(doctor->arena, error->message, "; '")
                   : NULL;
    if (!arg_is(process_of(error->root)->header, KEY_RECORDER, RECORDER_HOOK) &&
        !error->root->first_child)
        return NULL;
    for (const char *name = error->name; *(name = name_parent(doctor->arena, name));) {
        const struct span *module = find_module_span(doctor, process_of(error->root), name);
        const char *origin = origin_of(module);
        if (module)
            return origin && !arg_flag(module->args, KEY_PACKAGE) && !strstr(origin, "/__init__.")
                       ? name
                       : NULL;
    }
    return NULL;
}

/* app/app.py, run as a script, makes `app` mean itself. */
static bool blame_script_folder(struct doctor *doctor, struct finding *finding, const char *folder,
                                const char *name)
{
    const char *above = path_folder(doctor->arena, folder);
    if (strcmp(basename(folder), name_head(doctor->arena, name)) != 0 ||
        !module_file_in(doctor, folder, strchr(name, '.') + 1))
        return false;
    EXTEND(doctor, finding->message,
           "It is found before the package that it lies in, because %s is "
           "on sys.path.",
           folder);
    const char *script = main_file(doctor, finding->span);
    script = script ? path_as_name(doctor->arena, above, script) : NULL;
    if (!script) {
        finding->fix = FORMAT(doctor, "Put %s on sys.path instead, or rename the file.", above);
        return true;
    }
    struct invocation invocation = invocation_of(doctor, process_of(finding->span));
    invocation_as_module(doctor, &invocation, above, script, NULL);
    finding->command = invocation_command(doctor, &invocation);
    finding->fix = "Rename the file, or run the script as a module of its package.";
    return true;
}

static bool blame_same_name(struct doctor *doctor, struct finding *finding, const char *origin,
                            const char *below)
{
    const char *folder =
        FORMAT(doctor, "%s/%s", path_folder(doctor->arena, origin), name_tail(finding->module));
    if (!module_file_in(doctor, folder, below))
        return false;
    EXTEND(doctor, finding->message,
           "It wins over the folder %s beside it, which has no __init__.py.",
           short_path(finding->span, folder));
    if (!is_own_file(doctor, finding->span, origin)) {
        finding->fix = "The file is not yours to rename: report this to whoever ships it.";
        return true;
    }
    finding->fix = "Rename one of the two, or make the file the package's __init__.py.";
    finding->command =
        invocation_rename(doctor, finding->span, origin, FORMAT(doctor, "%s/__init__.py", folder));
    return true;
}

static void drop_extension(struct doctor *doctor, struct finding *finding,
                           const struct import_error *error)
{
    finding->fix = "A module's name has no .py at the end.";
    if (error->import)
        suggest_import(doctor, finding, error->import, finding->module);
    else
        finding->command = invocation_with_module(doctor, error->root, finding->module);
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    if (error->raised || error->missing || (error->type && !error_is(error, "ModuleNotFoundError")))
        return false;
    const char *name = plain_module(doctor, error);
    if (!name || !name_is_within(error->name, name) || strcmp(error->name, name) == 0)
        return false;
    if (explain_implicit_relative(doctor, error))
        return true;
    const char *below = error->name + strlen(name) + 1;
    const struct span *module = find_module_span(doctor, process_of(error->root), name);
    const char *origin = origin_of(module);
    origin = origin && strchr(origin, '/') ? absolute_at(doctor, module, origin) : NULL;

    struct finding *finding = error_report(doctor, error, FINDING_NOT_A_PACKAGE, name);
    finding->message =
        FORMAT(doctor, "%s cannot be imported: %s is %s%s, and only a package has submodules.",
               error->name, name, origin ? "the file " : "a plain module",
               origin ? short_path(module, origin) : "");
    if (origin &&
        (blame_same_name(doctor, finding, origin, below) ||
         blame_script_folder(doctor, finding, path_folder(doctor->arena, origin), error->name)))
        return true;
    const char *attribute = name_head(doctor->arena, below);
    const struct string_list *lines = source_lines(doctor, error->root, origin);
    size_t line = source_binding_line(doctor, lines, attribute, 0);
    if (line)
        add_evidence_at(doctor, finding, origin, (int64_t)line,
                        FORMAT(doctor, "%s is bound here", attribute));
    if (!line && strcmp(below, "py") == 0)
        drop_extension(doctor, finding, error);
    else if (!error->import)
        finding->fix = FORMAT(doctor, "Give -m a module, such as %s.", name);
    else if (source_may_bind(lines, attribute))
        suggest_attribute(doctor, finding, error->import, name);
    else
        finding->fix = FORMAT(doctor,
                              "It has no %s either. If you meant a package called %s, rename this "
                              "file, and install that package or put it on sys.path.",
                              attribute, name);
    return true;
}

const struct diagnosis not_a_package_diagnosis = {.explain = explain};

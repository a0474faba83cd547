/* A dotted name that goes on after reaching a plain module. */
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/edits.h"
#include "analysis/doctor/launch.h"
#include "analysis/doctor/places.h"
#include "analysis/doctor/source.h"

/* The part of the name that is a module and no package, or NULL. */
static const char *plain_module(struct doctor *doctor, const struct fault *fault)
{
    if (fault->message)
        return strstr(fault->message, "is not a package")
                   ? text_quoted(doctor->arena, fault->message, "; '")
                   : NULL;
    if (!arg_is(process_of(fault->root)->header, KEY_RECORDER, "hook") && !fault->root->first_child)
        return NULL;
    for (const char *name = fault->name; *(name = name_parent(doctor->arena, name));) {
        const struct span *module = doctor_run_of(doctor, process_of(fault->root), name);
        const char *origin = module ? arg_text(module->args, KEY_ORIGIN) : NULL;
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
    finding->message = SAY(doctor,
                           "%s It is found before the package that it lies in, because %s is "
                           "on sys.path.",
                           finding->message, folder);
    const char *script = main_file(doctor, finding->span);
    script = script ? path_as_name(doctor->arena, above, script) : NULL;
    if (!script) {
        finding->fix = SAY(doctor, "Put %s on sys.path instead, or rename the file.", above);
        return true;
    }
    struct launch launch = launch_of(doctor, process_of(finding->span));
    launch_as_module(doctor, &launch, above, script, NULL);
    finding->command = launch_command(doctor, &launch);
    finding->fix = "Rename the file, or run the script as a module of its package.";
    return true;
}

static bool blame_namesake(struct doctor *doctor, struct finding *finding, const char *origin,
                           const char *below)
{
    const char *folder =
        SAY(doctor, "%s/%s", path_folder(doctor->arena, origin), name_tail(finding->module));
    if (!module_file_in(doctor, folder, below))
        return false;
    finding->message =
        SAY(doctor, "%s It wins over the folder %s beside it, which has no __init__.py.",
            finding->message, short_path(finding->span, folder));
    finding->fix = "Rename one of the two, or make the file the package's __init__.py.";
    finding->command =
        launch_rename(doctor, finding->span, origin, SAY(doctor, "%s/__init__.py", folder));
    return true;
}

static void drop_extension(struct doctor *doctor, struct finding *finding,
                           const struct fault *fault)
{
    finding->fix = "A module's name has no .py at the end.";
    if (fault->import) {
        suggest_import(doctor, finding, fault->import, finding->module);
        return;
    }
    struct launch launch = launch_of(doctor, process_of(fault->root));
    launch.program = SAY(doctor, " -m %s", words_shell_quoted(doctor->arena, finding->module));
    finding->command = launch_command(doctor, &launch);
}

void suggest_attribute(struct doctor *doctor, struct finding *finding, const struct span *import,
                       const char *module)
{
    const char *below = name_is_within(import->name, module) && strcmp(import->name, module) != 0
                            ? import->name + strlen(module) + 1
                            : name_tail(import->name);
    const char *attribute = name_head(doctor->arena, below);
    const struct string_list *names = arg_list(import->args, KEY_FROMLIST);
    finding->fix = SAY(doctor, "A dotted name in an import can hold only modules. Take %s from %s",
                       attribute, module);
    if (!names->count && !strchr(below, '.') && arg_is(import->args, KEY_VIA, "statement")) {
        finding->fix = SAY(doctor, "%s.", finding->fix);
        suggest_import(doctor, finding, import, import->name);
        return;
    }
    finding->fix = arg_is(import->args, KEY_VIA, "statement")
                       ? SAY(doctor, "%s, and write %s where it is used.", finding->fix,
                             name_join(doctor->arena, below, names->count ? names->items[0] : ""))
                       : SAY(doctor, "%s with getattr.", finding->fix);
    suggest_statement(doctor, finding, import, SAY(doctor, "from %s import %s", module, attribute));
}

bool explain_not_a_package(struct doctor *doctor, const struct fault *fault)
{
    if (fault->raised || fault->missing ||
        (fault->error && !fault_is(fault, "ModuleNotFoundError")))
        return false;
    const char *name = plain_module(doctor, fault);
    if (!name || !name_is_within(fault->name, name) || strcmp(fault->name, name) == 0)
        return false;
    if (explain_implicit_relative(doctor, fault))
        return true;
    const char *below = fault->name + strlen(name) + 1;
    const struct span *module = doctor_run_of(doctor, process_of(fault->root), name);
    const char *origin = module ? arg_text(module->args, KEY_ORIGIN) : NULL;
    origin = origin && strchr(origin, '/') ? absolute_at(doctor, module, origin) : NULL;

    struct finding *finding = fault_report(doctor, fault, FINDING_NOT_A_PACKAGE, name);
    finding->message =
        SAY(doctor, "%s cannot be imported: %s is %s%s, and only a package has submodules.",
            fault->name, name, origin ? "the file " : "a plain module",
            origin ? short_path(module, origin) : "");
    if (origin &&
        (blame_namesake(doctor, finding, origin, below) ||
         blame_script_folder(doctor, finding, path_folder(doctor->arena, origin), fault->name)))
        return true;
    const char *attribute = name_head(doctor->arena, below);
    const struct string_list *lines = source_lines(doctor, fault->root, origin);
    size_t line = source_binding(lines, attribute, 0);
    if (line)
        cite_file(doctor, finding, origin, (int64_t)line,
                  SAY(doctor, "%s is bound here", attribute));
    if (!line && strcmp(below, "py") == 0)
        drop_extension(doctor, finding, fault);
    else if (!fault->import)
        finding->fix = SAY(doctor, "Give -m a module, such as %s.", name);
    else if (source_may_bind(lines, attribute))
        suggest_attribute(doctor, finding, fault->import, name);
    else
        finding->fix = SAY(doctor,
                           "It has no %s either. If you meant a package called %s, rename this "
                           "file, and install that package or put it on sys.path.",
                           attribute, name);
    return true;
}

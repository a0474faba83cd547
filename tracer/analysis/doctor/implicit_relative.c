/* `import sibling` inside a package, which only Python 2 resolved against the package. */
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/edits.h"
#include "analysis/doctor/launch.h"
#include "analysis/doctor/places.h"
#include "analysis/doctor/source.h"

/* The importer's __package__. */
static const char *package_of(struct doctor *doctor, const struct span *import, const char *file)
{
    const char *importer = arg_text_or(import->args, KEY_IMPORTER, "");
    if (strcmp(basename(file), "__init__.py") == 0)
        return strcmp(importer, "__main__") == 0 ? "" : importer;
    if (strcmp(importer, "__main__") != 0)
        return name_parent(doctor->arena, importer);
    const char *run = launch_of(doctor, process_of(import)).module;
    if (!run)
        return "";
    /* A module such as pdb may be running a script as __main__. */
    const char *package =
        strcmp(basename(file), "__main__.py") == 0 && strcmp(name_tail(run), "__main__") != 0
            ? run
            : name_parent(doctor->arena, run);
    return strcmp(name_tail(package), basename(path_folder(doctor->arena, file))) == 0 ? package
                                                                                       : "";
}

bool explain_implicit_relative(struct doctor *doctor, const struct fault *fault)
{
    const struct span *import = fault->import;
    const char *file =
        import ? absolute_at(doctor, import, arg_text(import->args, KEY_FILE)) : NULL;
    if (!file || arg_number(import->args, KEY_LEVEL) || arg_is(import->args, KEY_VIA, "c") ||
        fault_severity(fault) == SEVERITY_BENIGN)
        return false;
    const char *package = package_of(doctor, import, file);
    const char *sibling =
        *package ? module_file_in(doctor, path_folder(doctor->arena, file), fault->name) : NULL;
    if (!sibling || strcmp(sibling, file) == 0 ||
        (fault->missing &&
         !source_binding(source_lines(doctor, import, sibling), fault->missing, 0)))
        return false;
    /* pkg/yaml.py that adapts yaml imports it, and so would its neighbours. */
    if (!fault->missing && source_imports(source_lines(doctor, import, sibling), fault->name))
        return false;

    const char *whole = name_join(doctor->arena, package, fault->name);
    struct finding *finding = fault_report(doctor, fault, FINDING_IMPLICIT_RELATIVE, fault->name);
    finding->message = SAY(doctor,
                           "`%s` looks for a top-level module, and not in its own package, "
                           "where %s is. Only Python 2 looked there first.",
                           words_import(doctor->arena, import), whole);
    cite_file(doctor, finding, sibling, 0,
              "is beside the importer, but that folder is not on sys.path");
    if (fault_has_fallback(fault, whole))
        finding->severity = SEVERITY_BENIGN;
    if (arg_is(import->args, KEY_VIA, "statement")) {
        finding->fix = SAY(doctor, "Make the import relative, or name it as %s.", whole);
        suggest_import(doctor, finding, import, SAY(doctor, ".%s", fault->name));
    } else {
        finding->fix = SAY(doctor, "Name it as %s.", whole);
    }
    return true;
}

/* `import sibling` inside a package, which only Python 2 resolved against the package. */
#include "analysis/doctor/structure/structure.h"

/* The importer's __package__. */
static const char *package_of(struct doctor *doctor, const struct span *import, const char *file)
{
    const char *importer = arg_text_or(import->args, KEY_IMPORTER, "");
    if (strcmp(basename(file), "__init__.py") == 0)
        return strcmp(importer, "__main__") == 0 ? "" : importer;
    if (strcmp(importer, "__main__") != 0)
        return name_parent(doctor->arena, importer);
    const char *run = invocation_of(doctor, process_of(import)).module;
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

bool explain_implicit_relative(struct doctor *doctor, const struct import_error *error)
{
    const struct span *import = error->import;
    const char *file = import ? absolute_at(doctor, import, file_of(import)) : NULL;
    if (!file || arg_number(import->args, KEY_LEVEL) ||
        arg_is(import->args, KEY_VIA, via_names[VIA_C]) || error_severity(error) == SEVERITY_BENIGN)
        return false;
    const char *package = package_of(doctor, import, file);
    const char *sibling =
        *package ? module_file_in(doctor, path_folder(doctor->arena, file), error->name) : NULL;
    if (!sibling || strcmp(sibling, file) == 0 ||
        (error->missing &&
         !source_binding_line(doctor, source_lines(doctor, import, sibling), error->missing, 0)))
        return false;
    /* pkg/yaml.py that adapts yaml imports it, and so would its neighbours. */
    if (!error->missing &&
        source_imports(doctor, source_lines(doctor, import, sibling), error->name))
        return false;

    const char *whole = name_join(doctor->arena, package, error->name);
    struct finding *finding = error_report(doctor, error, FINDING_IMPLICIT_RELATIVE, error->name);
    finding->message = FORMAT(doctor,
                              "`%s` looks for a top-level module, and not in its own package, "
                              "where %s is. Only Python 2 looked there first.",
                              words_import(doctor->arena, import), whole);
    add_evidence_at(doctor, finding, sibling, 0,
                    "is beside the importer, but that folder is not on sys.path");
    if (error_has_fallback(error, whole))
        finding->severity = SEVERITY_BENIGN;
    if (arg_is(import->args, KEY_VIA, via_names[VIA_STATEMENT])) {
        finding->fix = FORMAT(doctor, "Make the import relative, or name it as %s.", whole);
        suggest_import(doctor, finding, import, FORMAT(doctor, ".%s", error->name));
    } else {
        finding->fix = FORMAT(doctor, "Name it as %s.", whole);
    }
    return true;
}

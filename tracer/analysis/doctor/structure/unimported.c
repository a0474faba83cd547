/* `package.module`, used as an attribute when only the package was imported. */
#include "analysis/doctor/diagnosis.h"

/* The submodule that an AttributeError is really about, or NULL. */
static const char *submodule_in(struct doctor *doctor, const struct span *span,
                                const struct args *error)
{
    const char *message =
        arg_is(error, KEY_ERROR, "AttributeError") ? arg_text(error, KEY_MESSAGE) : NULL;
    const char *package = text_quoted(doctor->arena, message, "module '");
    const char *attribute = text_quoted(doctor->arena, message, "has no attribute '");
    if (!package || !attribute)
        return NULL;
    const char *name = name_join(doctor->arena, package, attribute);
    const struct search_path *path = package_path(doctor, span, package);
    for (size_t i = 0; i < path->count; i++)
        if (module_file_in(doctor, path->entries[i].folder, attribute) &&
            !find_module_span(doctor, process_of(span), name))
            return name;
    return NULL;
}

static void describe(struct doctor *doctor, struct finding *finding)
{
    finding->message = FORMAT(doctor,
                              "%s is used, but nothing imported it. Importing a package does not "
                              "import its submodules.",
                              finding->module);
    finding->fix = FORMAT(doctor, "Add `import %s` to the file that uses it.", finding->module);
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const char *name =
        error->raised ? submodule_in(doctor, error->raised, error->raised->args) : NULL;
    if (!name)
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_UNIMPORTED, name);
    describe(doctor, finding);
    mark_if_swallowed(doctor, finding, error, false);
    doctor_is_new(doctor, FINDING_UNIMPORTED, name);
    return true;
}

static void check_uncaught_attributes(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->profile->process_count; i++) {
        const struct process *process = doctor->profile->processes[i];
        const char *name =
            process->span_count ? submodule_in(doctor, process->spans[0], process->uncaught) : NULL;
        const struct span *package =
            name ? find_module_span(doctor, process, name_parent(doctor->arena, name)) : NULL;
        if (!package || !doctor_is_new(doctor, FINDING_UNIMPORTED, name))
            continue;
        struct finding *finding =
            doctor_report(doctor, FINDING_UNIMPORTED, SEVERITY_ERROR, name, package);
        finding->fatal = true;
        describe(doctor, finding);
        add_chain(doctor, finding, package);
        add_uncaught(doctor, finding, process);
    }
}

const struct diagnosis unimported_diagnosis = {.explain = explain,
                                               .check = check_uncaught_attributes};

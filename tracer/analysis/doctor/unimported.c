/* `package.module`, used as an attribute when only the package was imported. */
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/places.h"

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
            !doctor_run_of(doctor, process_of(span), name))
            return name;
    return NULL;
}

static void describe(struct doctor *doctor, struct finding *finding)
{
    finding->message = SAY(doctor,
                           "%s is used, but nothing imported it. Importing a package does not "
                           "import its submodules.",
                           finding->module);
    finding->fix = SAY(doctor, "Add `import %s` to the file that uses it.", finding->module);
}

bool explain_unimported(struct doctor *doctor, const struct fault *fault)
{
    const char *name =
        fault->raised ? submodule_in(doctor, fault->raised, fault->raised->args) : NULL;
    if (!name)
        return false;
    struct finding *finding = fault_report(doctor, fault, FINDING_NOT_FOUND, name);
    describe(doctor, finding);
    recast_if_swallowed(doctor, finding, fault, false);
    doctor_is_new(doctor, FINDING_NOT_FOUND, name);
    return true;
}

void check_uncaught_attributes(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->profile->process_count; i++) {
        const struct process *process = doctor->profile->processes[i];
        const char *name =
            process->span_count ? submodule_in(doctor, process->spans[0], process->uncaught) : NULL;
        const struct span *package =
            name ? doctor_run_of(doctor, process, name_parent(doctor->arena, name)) : NULL;
        if (!package || !doctor_is_new(doctor, FINDING_NOT_FOUND, name))
            continue;
        struct finding *finding =
            doctor_report(doctor, FINDING_NOT_FOUND, SEVERITY_ERROR, name, package);
        finding->fatal = true;
        describe(doctor, finding);
        cite_chain(doctor, finding, package);
        cite_uncaught(doctor, finding, process);
    }
}

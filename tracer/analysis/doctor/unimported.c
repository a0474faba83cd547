/* `package.module`, used as an attribute when only the package was imported. */
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/places.h"

/* The submodule that an AttributeError is really about, or NULL. */
static const char *submodule_in(struct exam *exam, const struct span *span,
                                const struct args *error)
{
    const char *message =
        arg_is(error, KEY_ERROR, "AttributeError") ? arg_text(error, KEY_MESSAGE) : NULL;
    const char *package = text_quoted(exam->arena, message, "module '");
    const char *attribute = text_quoted(exam->arena, message, "has no attribute '");
    if (!package || !attribute)
        return NULL;
    const char *name = name_join(exam->arena, package, attribute);
    const struct search_path *path = package_path(exam, span, package);
    for (size_t i = 0; i < path->count; i++)
        if (module_file_in(exam, path->entries[i].folder, attribute) &&
            !exam_run_of(exam, process_of(span), name))
            return name;
    return NULL;
}

static void describe(struct exam *exam, struct finding *finding)
{
    finding->message = SAY(exam,
                           "%s is used, but nothing imported it. Importing a package does not "
                           "import its submodules.",
                           finding->module);
    finding->fix = SAY(exam, "Add `import %s` to the file that uses it.", finding->module);
}

bool explain_unimported(struct exam *exam, const struct fault *fault)
{
    const char *name =
        fault->raised ? submodule_in(exam, fault->raised, fault->raised->args) : NULL;
    if (!name)
        return false;
    struct finding *finding = fault_report(exam, fault, FINDING_NOT_FOUND, name);
    describe(exam, finding);
    recast_if_swallowed(exam, finding, fault, false);
    exam_is_new(exam, FINDING_NOT_FOUND, name);
    return true;
}

void check_uncaught_attributes(struct exam *exam)
{
    for (size_t i = 0; i < exam->profile->process_count; i++) {
        const struct process *process = exam->profile->processes[i];
        const char *name =
            process->span_count ? submodule_in(exam, process->spans[0], process->uncaught) : NULL;
        const struct span *package =
            name ? exam_run_of(exam, process, name_parent(exam->arena, name)) : NULL;
        if (!package || !exam_is_new(exam, FINDING_NOT_FOUND, name))
            continue;
        struct finding *finding =
            exam_report(exam, FINDING_NOT_FOUND, SEVERITY_ERROR, name, package);
        finding->fatal = true;
        describe(exam, finding);
        cite_chain(exam, finding, package);
        cite_uncaught(exam, finding, process);
    }
}

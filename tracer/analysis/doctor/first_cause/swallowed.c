/* An error that broke a module, and was then caught. */
#include "analysis/doctor/diagnosis.h"

/* Whether the importer can be taken to expect this: an optional part of a library that says it
 * lacks a dependency or a platform. */
static bool is_expected(struct doctor *doctor, const struct import_error *error, bool lacks_module)
{
    enum owner owner = owner_on_disk(doctor, error->broken);
    /* A library that tries its own module knows how that can fail. */
    if (owner == OWNER_INSTALLED &&
        !(error->raised && arg_is(error->raised->args, KEY_KIND, KIND_EXTENSION)) &&
        (lacks_module || error->missing || error_is(error, "ImportError") ||
         error_is(error, "ModuleNotFoundError")) &&
        name_is_within(arg_text_or(error->top->args, KEY_IMPORTER, ""),
                       name_head(doctor->arena, error->broken->name)))
        return true;
    if (owner == OWNER_USER || (owner != OWNER_STDLIB && !strchr(error->broken->name, '.')))
        return false;
    bool refuses = error->raised && !arg_is(error->raised->args, KEY_KIND, KIND_EXTENSION) &&
                   (error_is(error, "ImportError") || error_is(error, "ModuleNotFoundError"));
    return lacks_module || refuses || (owner == OWNER_STDLIB && error->missing);
}

void mark_if_swallowed(struct doctor *doctor, struct finding *finding,
                       const struct import_error *error, bool lacks_module)
{
    if (error->outcome != OUTCOME_CAUGHT || !error->broken)
        return;
    /* A test runner or a server reports what it catches from the user's modules. */
    if (origin_owner(error->broken) == OWNER_USER && !error->top->module &&
        site_owner(error->top) != OWNER_USER && error->top->category == CATEGORY_IMPORT)
        return;
    finding->kind = FINDING_SWALLOWED_ERROR;
    finding->module = error->broken->name;
    finding->severity =
        is_expected(doctor, error, lacks_module) ? SEVERITY_BENIGN : SEVERITY_WARNING;
    finding->message = FORMAT(
        doctor, "%s is there, but importing it failed, and the program went on without it. %s",
        finding->module, finding->message);
}

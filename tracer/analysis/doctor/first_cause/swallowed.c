/* An error that broke a module, and was then caught. */
#include "analysis/doctor/diagnosis.h"
#include "analysis/evidence/benign.h"

bool error_is_expected(struct doctor *doctor, const struct import_error *error, bool lacks_module)
{
    return caught_error_is_benign(
        &(struct caught_error){error->top, error->broken, owner_on_disk(doctor, error->broken),
                               error->raised, error->type, lacks_module, error->missing != NULL});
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
        error_is_expected(doctor, error, lacks_module) ? SEVERITY_BENIGN : SEVERITY_WARNING;
    bool failed = ending_is_failure(evidence_of(doctor->evidence, process_of(error->root)));
    finding->message = FORMAT(
        doctor, "%s is there, but importing it failed, and %s. %s", finding->module,
        failed ? "the error was caught" : "the program went on without it", finding->message);
}

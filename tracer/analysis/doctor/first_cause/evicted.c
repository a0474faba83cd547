/* A module that loaded well, was removed from sys.modules, and failed when it ran again. */
#include "analysis/doctor/facts/facts.h"
#include "analysis/doctor/ownership.h"

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const struct span *first = NULL;
    if (!error->raised || error->outcome == OUTCOME_CAUGHT)
        return false;
    for (const struct span *module = error->raised; module && module != error->broken->module;
         module = module->module)
        first = earlier_load(doctor, module) ?: first;
    /* The user's own module may well fail on purpose, as under a test. */
    if (!first || !earlier_load(doctor, error->raised) ||
        is_own_file(doctor, error->raised, origin_of(error->raised)))
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_EVICTED, first->name);
    finding->message = FORMAT(doctor,
                              "%s had loaded without error. Something then removed it from "
                              "sys.modules, and it failed when it ran a second time.",
                              first->name);
    struct caller line = own_line_before(doctor, first);
    finding->fix = FORMAT(doctor,
                          "Keep %s in sys.modules. Code that restores sys.modules, as "
                          "`patch.dict(sys.modules)` does, drops what was first imported inside "
                          "it, so import %s before any such code%s%s.",
                          first->name, first->name, line.file ? " around " : "",
                          line.file ? line_words(doctor, first, line) : "");
    return true;
}

const struct diagnosis evicted_diagnosis = {.explain = explain};

/* A lazy import that nobody wanted: code that reads every attribute, or every module, set it off.
 */
#include "analysis/callers.h"
#include "analysis/doctor/diagnosis.h"

static const struct sweep {
    const char *module, *function, *reads, *instead;
} sweeps[] = {
    {"inspect", "getmembers", "attribute", "Use vars() or inspect.getmembers_static there"},
    {"inspect", "_getmembers", "attribute", "Use vars() or inspect.getmembers_static there"},
    {"unittest.mock", "create_autospec", "attribute", "Mock only the names that the test uses"},
    {"inspect", "getmodule", "module", NULL},
    {"pickle", "whichmodule", "module", NULL},
    {"cloudpickle.cloudpickle", "_whichmodule", "module", NULL},
    {"unittest.case", "__enter__", "module", NULL},
    {"django.utils.autoreload", "iter_modules_and_files", "module", NULL},
};

/* The sweep that read a computed attribute, or NULL. */
static const struct sweep *sweep_behind(const struct span *span)
{
    struct caller caller;
    bool is_computed = false;
    for (size_t i = 0; (caller = caller_at(span->args, i)).file; i++) {
        for (size_t k = 0; is_computed && k < COUNT_OF(sweeps); k++)
            if (!strcmp(caller.module, sweeps[k].module) &&
                !strcmp(caller.function, sweeps[k].function))
                return &sweeps[k];
        is_computed |= caller_computes_attribute(caller);
    }
    return NULL;
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const struct sweep *sweep = NULL;
    const struct span *woken = error->root;
    while (woken != error->top->parent && !(sweep = sweep_behind(woken)))
        woken = woken->parent;
    if (!sweep || error_severity(error) > SEVERITY_ERROR)
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_INSPECTION, woken->name);
    /* inspect.getmembers does its work in a private function of the same name. */
    const char *caller_function =
        strcmp(sweep->function, "_getmembers") ? sweep->function : "getmembers";
    finding->message =
        FORMAT(doctor,
               "The program did not ask for %s. It is imported lazily, and %s.%s set that off by "
               "reading every %s. The import then failed with %s",
               woken->name, sweep->module, caller_function, sweep->reads,
               exception_words(doctor, error->type, error_message(error)));
    finding->fix = FORMAT(
        doctor, "%s. Only if the program needs %s must that import be made to work.",
        sweep->instead ? sweep->instead
                       : "Keep the lazy stand-in out of sys.modules, or have it raise "
                         "AttributeError for names that it is only probed for, such as __file__",
        woken->name);
    return true;
}

const struct diagnosis inspection_diagnosis = {.explain = explain};

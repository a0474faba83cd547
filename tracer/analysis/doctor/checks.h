/* The checks, and the explanations that check_failures tries. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_CHECKS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_CHECKS_H

#include "analysis/doctor/fault.h"

/* These two come first: check_failures adds the consequences to their findings. */
void check_shadows(struct doctor *doctor);
void check_legacy_finders(struct doctor *doctor);

void check_failures(struct doctor *doctor);
void check_uncaught_shadows(struct doctor *doctor);
void check_uncaught_attributes(struct doctor *doctor);
void check_loaded_twice(struct doctor *doctor);
void check_benign_cycles(struct doctor *doctor);
void check_bytecode(struct doctor *doctor);
void check_searches(struct doctor *doctor);
void check_side_effects(struct doctor *doctor);
void check_lazy_imports(struct doctor *doctor);

/* After the checks. */
void note_limits(struct doctor *doctor);

/* Each reports the fault and returns true, or leaves it to the next. */
bool explain_relative(struct doctor *doctor, const struct fault *fault);
bool explain_by_shadow(struct doctor *doctor, const struct fault *fault);
bool explain_by_hidden_file(struct doctor *doctor, const struct fault *fault);
bool explain_unimported(struct doctor *doctor, const struct fault *fault);
bool explain_circular(struct doctor *doctor, const struct fault *fault);
bool explain_init_function(struct doctor *doctor, const struct fault *fault);
bool explain_legacy_method(struct doctor *doctor, const struct fault *fault);
bool explain_implicit_relative(struct doctor *doctor, const struct fault *fault);
bool explain_not_a_package(struct doctor *doctor, const struct fault *fault);
bool explain_absent(struct doctor *doctor, const struct fault *fault);
bool explain_missing_name(struct doctor *doctor, const struct fault *fault);
bool explain_raised(struct doctor *doctor, const struct fault *fault);

/* Starts a not-found finding, which is benign if the code that asked coped. */
struct finding *fault_report_absence(struct doctor *doctor, const struct fault *fault,
                                     const char *module);

/* Gives the finding on a module that was not found its fix. */
void remedy_absence(struct doctor *doctor, struct finding *finding, const struct fault *fault,
                    const char *name);

/* Gives a cycle its fix. `start` has not bound `name` yet; it is NULL for __main__. */
void remedy_cycle(struct doctor *doctor, struct finding *finding, const struct fault *fault,
                  const struct span *start, const char *name);

/* The module of that name that is running around `span`, or is `span`; or NULL. */
const struct span *module_running(const struct span *span, const char *name);

/* The fix for an import whose dotted name goes on to an attribute of `module`. */
void suggest_attribute(struct doctor *doctor, struct finding *finding, const struct span *import,
                       const char *module);

/* Recasts the finding as a swallowed error, if the fault broke a module and was then caught. */
void recast_if_swallowed(struct doctor *doctor, struct finding *finding, const struct fault *fault,
                         bool for_want_of_module);

/* The finding on the file that ran under this top-level name and hides another, or NULL. */
struct finding *shadow_of(struct doctor *doctor, const struct span *span, const char *name);

/* Whether Python passed over this `finder` for want of find_spec. */
bool is_skipped_finder(const struct span *finder);

/* Tells the findings on such finders about a search that failed without them. */
void blame_skipped_finders(struct doctor *doctor, const struct fault *fault,
                           const struct span *search, enum severity severity);

#endif

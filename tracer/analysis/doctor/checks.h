/* The checks, and the explanations that check_failures tries. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_CHECKS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_CHECKS_H

#include "analysis/doctor/fault.h"

/* These two come first: check_failures adds the consequences to their findings. */
void check_shadows(struct exam *exam);
void check_legacy_finders(struct exam *exam);

void check_failures(struct exam *exam);
void check_uncaught_shadows(struct exam *exam);
void check_uncaught_attributes(struct exam *exam);
void check_loaded_twice(struct exam *exam);
void check_benign_cycles(struct exam *exam);
void check_bytecode(struct exam *exam);
void check_searches(struct exam *exam);
void check_side_effects(struct exam *exam);
void check_lazy_imports(struct exam *exam);

/* After the checks. */
void note_limits(struct exam *exam);

/* Each reports the fault and returns true, or leaves it to the next. */
bool explain_relative(struct exam *exam, const struct fault *fault);
bool explain_by_shadow(struct exam *exam, const struct fault *fault);
bool explain_by_hidden_file(struct exam *exam, const struct fault *fault);
bool explain_unimported(struct exam *exam, const struct fault *fault);
bool explain_circular(struct exam *exam, const struct fault *fault);
bool explain_init_function(struct exam *exam, const struct fault *fault);
bool explain_legacy_method(struct exam *exam, const struct fault *fault);
bool explain_implicit_relative(struct exam *exam, const struct fault *fault);
bool explain_not_a_package(struct exam *exam, const struct fault *fault);
bool explain_absent(struct exam *exam, const struct fault *fault);
bool explain_missing_name(struct exam *exam, const struct fault *fault);
bool explain_raised(struct exam *exam, const struct fault *fault);

/* Starts a not-found finding, which is benign if the code that asked coped. */
struct finding *fault_report_absence(struct exam *exam, const struct fault *fault,
                                     const char *module);

/* Gives the finding on a module that was not found its fix. */
void remedy_absence(struct exam *exam, struct finding *finding, const struct fault *fault,
                    const char *name);

/* Gives a cycle its fix. `start` has not bound `name` yet; it is NULL for __main__. */
void remedy_cycle(struct exam *exam, struct finding *finding, const struct fault *fault,
                  const struct span *start, const char *name);

/* The module of that name that is running around `span`, or is `span`; or NULL. */
const struct span *module_running(const struct span *span, const char *name);

/* The fix for an import whose dotted name goes on to an attribute of `module`. */
void suggest_attribute(struct exam *exam, struct finding *finding, const struct span *import,
                       const char *module);

/* Recasts the finding as a swallowed error, if the fault broke a module and was then caught. */
void recast_if_swallowed(struct exam *exam, struct finding *finding, const struct fault *fault,
                         bool for_want_of_module);

/* The finding on the file that ran under this top-level name and hides another, or NULL. */
struct finding *shadow_of(struct exam *exam, const struct span *span, const char *name);

/* Whether Python passed over this `finder` for want of find_spec. */
bool is_skipped_finder(const struct span *finder);

/* Tells the findings on such finders about a search that failed without them. */
void blame_skipped_finders(struct exam *exam, const struct fault *fault, const struct span *search,
                           enum severity severity);

#endif

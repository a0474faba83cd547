/* What the other threads of a process, or of its parent, were doing at some time. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_PROCESSES_THREADS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_PROCESSES_THREADS_H

#include "analysis/doctor/diagnosis.h"

/* "the main thread", "thread 4711 (worker)" */
const char *thread_words(struct doctor *doctor, const struct track *track);

/* The innermost span that is open on the track then, or NULL. */
const struct span *open_at(const struct track *track, int64_t time_ns);

/* The `module` of that name that a track other than `own` was running then, or NULL. */
const struct span *running_elsewhere(const struct process *process, const struct track *own,
                                     const char *name, int64_t time_ns);

/* Whether it is a wait for a lock that lasted until its process was stopped. */
bool waits_for_ever(const struct doctor *doctor, const struct span *span);

/* The last side effect of that kind in a module's own body or below, up to then; or NULL. */
const struct span *effect_before(const struct span *module, const char *kind, int64_t time_ns);

/* Adds a line that names the thread, and then the statements that led to `span`. */
void add_thread(struct doctor *doctor, struct finding *finding, const struct span *span,
                const char *doing);

#endif

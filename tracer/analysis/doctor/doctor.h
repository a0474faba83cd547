/* What the diagnoses share while they examine one analysis. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_DOCTOR_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_DOCTOR_H

#include "analysis/doctor/findings.h"
#include "analysis/doctor/spans.h"
#include "base/paths.h"

struct doctor {
    const struct profile *profile;
    const struct evidence *evidence;
    const struct bodies *bodies;
    struct file_system *file_system;
    struct findings *findings;
    struct arena *arena; /* the findings' own */

    const struct span **imports, **modules, **finders;
    size_t import_count, module_count, finder_count;

    struct lookup module_spans; /* process and name: the first `module` span that was found */
    struct lookup shadows;      /* the origin of a module that hides another: its finding */
    struct lookup search_paths; /* the args of an importtrace_path: its entries, made absolute */
    struct lookup legacy_types; /* the name of a legacy finder or loader: its finding */
    struct lookup invocations, main_files; /* by process */
    struct lookup folder_owners;           /* by listing */
    struct lookup distributions;           /* by search path, and by request */
    struct lookup syntaxes;                /* by the lines of a source */
    struct lookup reported, accounted;

    const struct string_list **unparsed; /* sources for the next question to _source */
    size_t unparsed_count;

    struct strings strings;
    size_t searches;
    bool helper_failed;
    size_t files_scanned; /* for the class of a legacy finder */
};

#define FORMAT(doctor, ...) arena_printf((doctor)->arena, __VA_ARGS__)

/* Adds a space and more words to a message or a fix. */
#define EXTEND(doctor, text, ...)                                                                  \
    ((text) = FORMAT(doctor, "%s %s", text, FORMAT(doctor, __VA_ARGS__)))

void doctor_open(struct doctor *doctor, const struct analysis *analysis,
                 struct file_system *file_system, struct findings *findings);
void doctor_close(struct doctor *doctor);

/* Whether a fix may look through folders or the whole trace. Only so many may, so that the time
 * stays linear; a fatal one always may. */
bool doctor_may_search(struct doctor *doctor, const struct finding *finding);

/* Equal texts give equal numbers, for use in a lookup_key. */
uintptr_t doctor_key(struct doctor *doctor, const char *text);

/* True only the first time that this kind and subject are given. */
bool doctor_is_new(struct doctor *doctor, enum finding_kind kind, const char *subject);

/* Whether they were, without giving them. */
bool doctor_has_reported(struct doctor *doctor, enum finding_kind kind, const char *subject);

struct finding *doctor_report(struct doctor *doctor, enum finding_kind kind, enum severity severity,
                              const char *module, const struct span *span);

/* Whether a finding so far says what ended the process. */
bool has_fatal_finding(const struct doctor *doctor, const struct process *process);

/* For an uncaught or reported exception that a finding explains, though no import failed with it.
 */
void doctor_account_for(struct doctor *doctor, const struct args *exception);
bool doctor_accounts_for(const struct doctor *doctor, const struct args *exception);

/* For an error that the finding explains. Says whether there is room for its evidence. */
bool finding_escalate(struct finding *finding, enum severity severity, bool fatal);

/* The `module` span that ran this name in the process or before its fork, or NULL. */
const struct span *find_module_span(const struct doctor *doctor, const struct process *process,
                                    const char *name);

/* `file` may be NULL. */
struct finding_line finding_line_at(struct doctor *doctor, const struct process *process,
                                    const char *file, int64_t line, const char *text);

/* Adds a line of evidence that names no file. */
#define ADD_EVIDENCE(doctor, finding, ...)                                                         \
    add_evidence_at(doctor, finding, NULL, 0, FORMAT(doctor, __VA_ARGS__))

/* Each adds evidence: at a file or folder that may be NULL, or at a span's `file` and `line`. */
void add_evidence_at(struct doctor *doctor, struct finding *finding, const char *file, int64_t line,
                     const char *text);
void add_site(struct doctor *doctor, struct finding *finding, const struct span *span,
              const char *text);

/* The statement itself, and an aside that may be NULL. */
void add_import(struct doctor *doctor, struct finding *finding, const struct span *import,
                const char *aside);

/* The statements that led to `span`, outermost first. The middle of a long chain is left out. */
void add_chain(struct doctor *doctor, struct finding *finding, const struct span *span);

/* The calls that an uncaught or reported exception came through, outermost first. */
void add_exception_calls(struct doctor *doctor, struct finding *finding,
                         const struct args *exception);

/* Notes what could not be examined. Call it after the diagnoses. */
void note_limits(struct doctor *doctor);

#endif

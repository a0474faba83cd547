/* An exception that nothing caught and no diagnosis explains. Its row comes last. */
#include "analysis/callers.h"
#include "analysis/doctor/diagnosis.h"
#include "analysis/doctor/ownership.h"

#define CHECKED                                                                                    \
    "Checked: failed and swallowed imports, cycles, hidden and doubled modules, what is "          \
    "installed, extensions, import hooks, threads, forks and pickles."

static bool is_import_error(const struct args *exception)
{
    return TEXT_IS_ONE_OF(arg_text_or(exception, KEY_ERROR, ""), "ImportError",
                          "ModuleNotFoundError");
}

/* Whether an import failed with it, and so has a finding of its own. */
static bool came_from_import(struct doctor *doctor, const struct process *process,
                             const struct args *exception)
{
    struct caller place = caller_at(exception, 0);
    for (size_t i = 0; i < doctor->findings->count; i++) {
        const struct finding *finding = doctor->findings->items[i];
        const struct process *its = process_of(finding->span);
        if (finding->severity > SEVERITY_WARNING || (its != process && its->parent != process))
            continue;
        for (const struct span *span = finding->span; span; span = span->parent) {
            const char *message = arg_text(span->args, KEY_MESSAGE);
            if (!has_failed(span))
                continue;
            if (first_missing(span) ? file_of(span) == place.file && is_import_error(exception)
                : message           ? message == arg_text(exception, KEY_MESSAGE)
                          : arg_text(span->args, KEY_ERROR) == arg_text(exception, KEY_ERROR))
                return true;
        }
    }
    return false;
}

/* The last import that failed in the code that raised an ImportError, or NULL. */
static const struct span *failed_import(const struct process *process, const struct args *exception,
                                        int64_t time_ns)
{
    const char *file = is_import_error(exception) ? caller_at(exception, 0).file : NULL;
    const struct span *failed = NULL;
    for (size_t i = 0; file && i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        if (span->category == CATEGORY_IMPORT && span->start_ns <= time_ns && has_failed(span) &&
            file_of(span) == file)
            failed = span;
    }
    return failed;
}

/* A warning on something that makes later code fail, or NULL. */
static const struct finding *suspect_in(const struct doctor *doctor, const struct process *process)
{
    for (size_t i = 0; i < doctor->findings->count; i++) {
        const struct finding *finding = doctor->findings->items[i];
        enum finding_kind kind = finding->kind;
        if (finding->severity <= SEVERITY_WARNING && process_of(finding->span) == process &&
            (kind == FINDING_OVERLAP || kind == FINDING_SWALLOWED_ERROR ||
             kind == FINDING_WRONG_HIT || kind == FINDING_SHADOWED || kind == FINDING_LOADED_TWICE))
            return finding;
    }
    return NULL;
}

static void report(struct doctor *doctor, const struct process *process,
                   const struct args *exception, int64_t time_ns)
{
    const char *words =
        exception_words(doctor, arg_text(exception, KEY_ERROR), arg_text(exception, KEY_MESSAGE));
    struct caller place = caller_at(exception, 0);
    const char *subject =
        place.file ? FORMAT(doctor, "%s:%lld", place.file, (long long)place.line) : words;
    if (!process->span_count || doctor_accounts_for(doctor, exception) ||
        !doctor_is_new(doctor, FINDING_UNEXPLAINED, subject) ||
        came_from_import(doctor, process, exception))
        return;
    bool fatal = exception == process->uncaught;
    const struct span *import = failed_import(process, exception, time_ns);
    bool is_error = is_import_error(exception) || (fatal && !process->parent);
    struct finding *finding =
        doctor_report(doctor, FINDING_UNEXPLAINED, is_error ? SEVERITY_ERROR : SEVERITY_WARNING, "",
                      import ? import : process->spans[process->span_count - 1]);
    finding->fatal = fatal;
    finding->exception = exception;
    finding->site = import;
    if (process_is_log(process)) {
        finding->message = FORMAT(doctor, "The log ends in a traceback: %s", words);
        finding->fix = "A log cannot show the cause. Run the command again under `importtrace "
                       "doctor -- COMMAND`.";
        return;
    }
    finding->message =
        FORMAT(doctor, "%s in an exception that %s: %s",
               !fatal            ? "A thread, cell or test ended"
               : process->parent ? "A child process ended"
                                 : "The program ended",
               import ? "no diagnosis explains" : "the trace ties to no import", words);
    add_exception_calls(doctor, finding, exception);
    if (import) {
        ADD_EVIDENCE(doctor, finding, "Before that, the code that raised it had an import fail:");
        add_chain(doctor, finding, import);
        ADD_EVIDENCE(doctor, finding, "%s", words_problem(doctor->arena, import));
    }
    ADD_EVIDENCE(doctor, finding, CHECKED);
    finding->fix =
        import ? FORMAT(doctor, "Start from that failure: see that `%s -c 'import %s'` works.",
                        invocation_of(doctor, process).python, import->name)
               : fix_without_cause(doctor, finding);
    const struct finding *suspect = import ? NULL : suspect_in(doctor, process);
    if (suspect)
        finding->fix = FORMAT(doctor, "Start with the %s finding on %s, which may be the cause.",
                              finding_kind_names[suspect->kind], suspect->module);
}

static const char *last_failure_words(struct doctor *doctor)
{
    const struct span *import =
        evidence_of(doctor->evidence, doctor->profile->processes[0])->last_failed;
    return import
               ? FORMAT(doctor, "Its last import failed and was caught: `%s`, at %s. ",
                        words_import(doctor->arena, import), place_of_span(doctor->arena, import))
               : "";
}

static void check(struct doctor *doctor)
{
    size_t errors = 0;
    for (size_t i = 0; i < doctor->findings->count; i++)
        errors += doctor->findings->items[i]->severity == SEVERITY_ERROR;
    bool ended_badly = false;
    for (size_t p = 0; p < doctor->profile->process_count; p++) {
        const struct process *process = doctor->profile->processes[p];
        const struct process_ending *ending = evidence_of(doctor->evidence, process);
        /* A parent's exception most often only says that its worker failed. */
        bool child_explains = false;
        for (size_t i = 0; process->uncaught && i < doctor->findings->count; i++) {
            const struct finding *finding = doctor->findings->items[i];
            child_explains |= finding->severity == SEVERITY_ERROR &&
                              process_of(finding->span) != process &&
                              process_of(finding->span)->start_ns > process->start_ns;
        }
        if (ending->kind == ENDING_EXCEPTION && process->uncaught && !child_explains &&
            !has_fatal_finding(doctor, process))
            report(doctor, process, process->uncaught, process->uncaught_ns);
        for (size_t i = 0; i < process->reported_count; i++)
            report(doctor, process, process->reported[i].args, process->reported[i].time_ns);
        ended_badly |= !process->uncaught && (ending->command_status || (!p && ending->own_status));
    }
    if (ended_badly && !errors)
        notes_add(&doctor->findings->notes,
                  "The command failed, and no import is known to be the cause. %s" CHECKED,
                  last_failure_words(doctor));
}

const struct diagnosis unexplained_diagnosis = {.check = check};

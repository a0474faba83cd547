#include "analysis/doctor/import_error.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/evidence/catcher.h"
#include "base/words.h"

enum {
    MOST_MESSAGE_CHARACTERS = 240
};

bool error_is(const struct import_error *error, const char *type)
{
    if (strcmp(type, "ModuleNotFoundError") == 0 && error->type &&
        strcmp(error->type, "ImportError") == 0)
        return !error->missing && exception_lacks_module(error->root->args);
    return error->type && strcmp(error->type, type) == 0;
}

const char *error_message(const struct import_error *error)
{
    const struct process *process = process_of(error->root);
    /* Printing it is the next thing that its thread does. */
    for (size_t i = 0; error->outcome == OUTCOME_REPORTED && !error->message && error->type &&
                       i < process->reported_count;
         i++)
        if (process->reported[i].time_ns >= error->top->end_ns &&
            arg_is(process->reported[i].args, KEY_ERROR, error->type))
            return arg_text(process->reported[i].args, KEY_MESSAGE);
    const struct args *uncaught = process->uncaught;
    bool is_uncaught = error->outcome == OUTCOME_FATAL && !error->later_exception && error->type &&
                       arg_is(uncaught, KEY_ERROR, error->type);
    return error->message || !is_uncaught ? error->message : arg_text(uncaught, KEY_MESSAGE);
}

bool error_has_fallback(const struct import_error *error, const char *name)
{
    const struct span *next = error->root->next_sibling;
    while (next && next->category != CATEGORY_IMPORT)
        next = next->next_sibling;
    if (error->outcome != OUTCOME_CAUGHT || error->broken || !next ||
        arg_is(next->args, KEY_RESULT, RESULT_FAILED) || file_of(next) != file_of(error->root))
        return false;
    const struct string_list *wanted = arg_list(error->root->args, KEY_FROMLIST);
    const char *tail = *name || !wanted->count ? name_tail(name) : wanted->items[0];
    return strcmp(name_tail(next->name), tail) == 0 ||
           string_list_has(arg_list(next->args, KEY_FROMLIST), tail);
}

enum severity error_severity(const struct import_error *error)
{
    if (error->outcome == OUTCOME_FATAL || error->outcome == OUTCOME_REPORTED || error->exit_status)
        return SEVERITY_ERROR;
    if (error->broken)
        return error->outcome == OUTCOME_UNKNOWN || origin_owner(error->broken) == OWNER_USER
                   ? SEVERITY_ERROR
                   : SEVERITY_WARNING;
    return error->outcome == OUTCOME_UNKNOWN || site_owner(error->root) == OWNER_USER
               ? SEVERITY_WARNING
               : SEVERITY_BENIGN;
}

const char *exception_words(struct doctor *doctor, const char *error, const char *message)
{
    error = error ? error : "an exception";
    message = message ? message + strspn(message, " \n") : "";
    int length =
        MIN((int)strcspn(message, "\n"), utf8_prefix_length(message, MOST_MESSAGE_CHARACTERS));
    return length
               ? FORMAT(doctor, "%s: %.*s%s", error, length, message, message[length] ? " ..." : "")
               : error;
}

static const char *reported_fate(const struct import_error *error)
{
    const struct runner *runner = runner_of(error->top);
    return runner ? runner->fate
                  : "Its handler raised an ImportError, which ended a thread, a cell or a test.";
}

static void add_outcome(struct doctor *doctor, struct finding *finding,
                        const struct import_error *error)
{
    const char *site = words_site(doctor->arena, error->top);
    const char *where = site                 ? FORMAT(doctor, " at %s", site)
                        : error->top->module ? FORMAT(doctor, " in %s", error->top->module->name)
                                             : "";
    if (error->exit_status) {
        ADD_EVIDENCE(doctor, finding,
                     "It was caught, and the program exited with status %d before it loaded more "
                     "than standard modules. That makes it the first suspect.",
                     error->exit_status);
        return;
    }
    ADD_EVIDENCE(doctor, finding, "%s",
                 error->outcome == OUTCOME_FATAL      ? "That ended the program."
                 : error->outcome == OUTCOME_REPORTED ? reported_fate(error)
                 : error->outcome == OUTCOME_CAUGHT
                     ? FORMAT(doctor, "It was caught%s.", where)
                     : FORMAT(doctor,
                              "The trace does not show whether it was caught after the import%s.",
                              where));
}

static void add_exception(struct doctor *doctor, struct finding *finding,
                          const struct import_error *error)
{
    const struct args *args = error->raised ? error->raised->args : NULL;
    const char *message = error_message(error);
    if (!message && error->missing)
        message = FORMAT(doctor, "cannot import name '%s' from '%s'", error->missing, error->name);
    int64_t line = arg_number(args, KEY_ERROR_LINE);
    if (error->type)
        add_evidence_at(doctor, finding, line ? arg_text(args, KEY_ERROR_PATH) : NULL, line,
                        exception_words(doctor, error->type, message));
    if (error->failed_fallback)
        add_import(doctor, finding, error->failed_fallback, "the fallback fails too");
    if (error->later_exception)
        ADD_EVIDENCE(
            doctor, finding, "%s%s",
            error->failed_fallback ? "" : "That was caught, and led to: ", error->later_exception);
    add_outcome(doctor, finding, error);
}

struct finding *error_report(struct doctor *doctor, const struct import_error *error,
                             enum finding_kind kind, const char *module)
{
    struct finding *finding =
        doctor_report(doctor, kind, error_severity(error), module, error->root);
    finding->fatal = error->outcome == OUTCOME_FATAL;
    finding->error = error;
    if (error->import || error->raised)
        add_chain(doctor, finding, error->root);
    else
        ADD_EVIDENCE(doctor, finding, "%s",
                     words_command_line(doctor->arena, process_of(error->root)));
    add_exception(doctor, finding, error);
    return finding;
}

void error_blame(struct doctor *doctor, const struct import_error *error, struct finding *finding)
{
    if (!finding_escalate(finding, error_severity(error), error->outcome == OUTCOME_FATAL))
        return;
    if (!finding->error || error->outcome < finding->error->outcome)
        finding->error = error;
    if (error->import && error->import != finding->site)
        add_import(doctor, finding, error->import, "fails because of it");
    add_exception(doctor, finding, error);
}

void add_uncaught(struct doctor *doctor, struct finding *finding, const struct process *process)
{
    const struct args *args = process->uncaught;
    add_evidence_at(
        doctor, finding, arg_text(args, KEY_ERROR_PATH), arg_number(args, KEY_ERROR_LINE),
        exception_words(doctor, arg_text(args, KEY_ERROR), arg_text(args, KEY_MESSAGE)));
    ADD_EVIDENCE(doctor, finding, "That ended the program.");
}

struct finding *error_report_missing(struct doctor *doctor, const struct import_error *error,
                                     enum finding_kind kind, const char *module)
{
    struct finding *finding = error_report(doctor, error, kind, module);
    if (error->outcome == OUTCOME_CAUGHT && !error->broken)
        finding->severity = SEVERITY_BENIGN;
    return finding;
}

/* Finds the explanation for each failed import. */
#include <stdlib.h>
#include <string.h>

#include "analysis/doctor/checks.h"

enum {
    MOST_MESSAGE_BYTES = 240
};

bool fault_is(const struct fault *fault, const char *error)
{
    return fault->error && strcmp(fault->error, error) == 0;
}

bool fault_has_fallback(const struct fault *fault, const char *name)
{
    const struct span *next = fault->root->next_sibling;
    while (next && next->category != CATEGORY_IMPORT)
        next = next->next_sibling;
    if (fault->fate != FATE_CAUGHT || fault->broken || !next ||
        arg_is(next->args, KEY_RESULT, "failed") ||
        arg_text(next->args, KEY_FILE) != arg_text(fault->root->args, KEY_FILE))
        return false;
    const struct string_list *wanted = arg_list(fault->root->args, KEY_FROMLIST);
    const char *tail = *name || !wanted->count ? name_tail(name) : wanted->items[0];
    return strcmp(name_tail(next->name), tail) == 0 ||
           string_list_has(arg_list(next->args, KEY_FROMLIST), tail);
}

enum severity fault_severity(const struct fault *fault)
{
    if (fault->fate == FATE_FATAL)
        return SEVERITY_ERROR;
    if (fault->broken)
        return fault->fate == FATE_UNKNOWN || origin_owner(fault->broken) == OWNER_USER
                   ? SEVERITY_ERROR
                   : SEVERITY_WARNING;
    return fault->fate == FATE_UNKNOWN || site_owner(fault->root) == OWNER_USER ? SEVERITY_WARNING
                                                                                : SEVERITY_BENIGN;
}

struct finding *fault_report(struct doctor *doctor, const struct fault *fault,
                             enum finding_kind kind, const char *module)
{
    struct finding *finding =
        doctor_report(doctor, kind, fault_severity(fault), module, fault->root);
    finding->fatal = fault->fate == FATE_FATAL;
    if (fault->import || fault->raised)
        cite_chain(doctor, finding, fault->root);
    else
        cite_file(doctor, finding, NULL, 0,
                  words_command_line(doctor->arena, process_of(fault->root)));
    cite_exception(doctor, finding, fault);
    return finding;
}

const char *exception_words(struct doctor *doctor, const char *error, const char *message)
{
    error = error ? error : "an exception";
    message = message ? message + strspn(message, " \n") : "";
    int length = (int)strcspn(message, "\n");
    if (length > MOST_MESSAGE_BYTES)
        for (length = MOST_MESSAGE_BYTES; length && (message[length] & 0xC0) == 0x80;)
            length--;
    return length ? SAY(doctor, "%s: %.*s%s", error, length, message, message[length] ? " ..." : "")
                  : error;
}

static void cite_fate(struct doctor *doctor, struct finding *finding, const struct fault *fault)
{
    const char *site = words_site(doctor->arena, fault->top);
    const char *where = site                 ? SAY(doctor, " at %s", site)
                        : fault->top->module ? SAY(doctor, " in %s", fault->top->module->name)
                                             : "";
    cite_file(doctor, finding, NULL, 0,
              fault->fate == FATE_FATAL ? "That ended the program."
              : fault->fate == FATE_CAUGHT
                  ? SAY(doctor, "It was caught%s.", where)
                  : SAY(doctor, "The trace does not show whether it was caught after the import%s.",
                        where));
}

void cite_exception(struct doctor *doctor, struct finding *finding, const struct fault *fault)
{
    const struct args *args = fault->raised ? fault->raised->args : NULL;
    const char *message = fault->message;
    if (!message && fault->missing)
        message = SAY(doctor, "cannot import name '%s' from '%s'", fault->missing, fault->name);
    int64_t line = arg_number(args, KEY_ERROR_LINE);
    if (fault->error)
        cite_file(doctor, finding, line ? arg_text(args, KEY_ERROR_PATH) : NULL, line,
                  exception_words(doctor, fault->error, message));
    cite_fate(doctor, finding, fault);
}

void cite_uncaught(struct doctor *doctor, struct finding *finding, const struct process *process)
{
    const struct args *args = process->uncaught;
    cite_file(doctor, finding, arg_text(args, KEY_ERROR_PATH), arg_number(args, KEY_ERROR_LINE),
              exception_words(doctor, arg_text(args, KEY_ERROR), arg_text(args, KEY_MESSAGE)));
    cite_file(doctor, finding, NULL, 0, "That ended the program.");
}

void check_failures(struct doctor *doctor)
{
    /* From the most particular cause to the most general. The last explains anything. */
    static bool (*const explanations[])(struct doctor *, const struct fault *) = {
        explain_relative,      explain_by_shadow,      explain_circular,   explain_init_function,
        explain_legacy_method, explain_by_hidden_file, explain_unimported, explain_not_a_package,
        explain_absent,        explain_missing_name,   explain_raised};
    size_t count;
    struct fault *faults = faults_find(doctor, &count);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < COUNT_OF(explanations) && !explanations[k](doctor, &faults[i]);)
            k++;
    free(faults);
}

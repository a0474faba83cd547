#include "analysis/doctor/absence.h"

#include <string.h>

#include "analysis/doctor/source.h"

static bool complete(struct doctor *doctor, struct absence *absence)
{
    if (!absence->parent || !absence->tail || !*absence->tail)
        return false;
    absence->whole = name_join(doctor->arena, absence->parent, absence->tail);
    absence->holder = find_module_span(doctor, process_of(absence->span), absence->parent);
    absence->searched = *absence->parent ? package_path(doctor, absence->span, absence->parent)
                                         : search_path_at(doctor, absence->span);
    absence->asker = absolute_at(doctor, absence->span, absence->asker);
    return true;
}

static void read_attribute_error(struct doctor *doctor, const struct args *args,
                                 struct absence *absence)
{
    const char *message =
        arg_is(args, KEY_ERROR, "AttributeError") ? arg_text(args, KEY_MESSAGE) : NULL;
    absence->kind = ABSENT_ATTRIBUTE;
    absence->parent = text_quoted(doctor->arena, message, "module '");
    absence->tail = text_quoted(doctor->arena, message, "has no attribute '");
    absence->asker = arg_text(args, KEY_ERROR_PATH);
}

bool absence_in_error(struct doctor *doctor, const struct import_error *error,
                      struct absence *absence)
{
    if (error->outcome == OUTCOME_CAUGHT && !error->broken)
        return false;
    *absence = (struct absence){.error = error, .span = error->root, .asker = file_of(error->root)};
    if (error->raised) {
        read_attribute_error(doctor, error->raised->args, absence);
    } else if (error->missing) {
        absence->kind = ABSENT_NAME;
        absence->parent = error->name;
        absence->tail = error->missing;
    } else if (!error->type || (error_is(error, "ModuleNotFoundError") &&
                                !(error->message && strstr(error->message, "None in sys.mod")))) {
        const struct span *search = last_in(error->root, is_attempt);
        const char *name = search && module_state_of(search) == MODULE_NOT_FOUND
                               ? search->name
                               : arg_text_or(error->root->args, KEY_ERROR_NAME, error->name);
        absence->parent = name_parent(doctor->arena, name);
        absence->tail = name_tail(name);
    }
    return complete(doctor, absence);
}

bool absence_in_exception(struct doctor *doctor, const struct process *process,
                          const struct args *exception, struct absence *absence)
{
    *absence = (struct absence){.exception = exception};
    read_attribute_error(doctor, exception, absence);
    if (!absence->parent || !process->span_count)
        return false;
    absence->span = find_module_span(doctor, process, absence->parent);
    if (!absence->span)
        absence->span = process->spans[process->span_count - 1];
    return complete(doctor, absence);
}

const char *absence_met_in(struct doctor *doctor, const struct absence *absence, const char *root)
{
    const char *file = module_file_in(doctor, root, absence->whole);
    if (file || absence->kind == ABSENT_MODULE)
        return absence->kind == ABSENT_ATTRIBUTE ? NULL : file;
    file = module_file_in(doctor, root, absence->parent);
    return source_binding_line(doctor, source_lines(doctor, absence->span, file), absence->tail, 0)
               ? file
               : NULL;
}

void absence_add_exception(struct doctor *doctor, struct finding *finding,
                           const struct absence *absence)
{
    finding->exception = absence->exception;
    if (absence->exception == process_of(absence->span)->uncaught) {
        add_uncaught(doctor, finding, process_of(absence->span));
        return;
    }
    doctor_account_for(doctor, absence->exception);
    add_exception_calls(doctor, finding, absence->exception);
    ADD_EVIDENCE(doctor, finding, "That ended a thread.");
}

struct finding *absence_report(struct doctor *doctor, const struct absence *absence,
                               enum finding_kind kind, const char *module)
{
    if (absence->error)
        return error_report(doctor, absence->error, kind, module);
    struct finding *finding = doctor_report(doctor, kind, SEVERITY_ERROR, module, absence->span);
    finding->fatal = absence->exception == process_of(absence->span)->uncaught;
    if (absence->holder)
        add_chain(doctor, finding, absence->holder);
    else
        finding->site = NULL;
    absence_add_exception(doctor, finding, absence);
    return finding;
}

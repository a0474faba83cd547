#include "analysis/doctor/ownership.h"

#include "analysis/doctor/installed/distributions.h"

bool is_own_file(struct doctor *doctor, const struct span *span, const char *file)
{
    file = absolute_at(doctor, span, file);
    return file && owner_of(process_of(span), NULL, file) == OWNER_USER &&
           !distribution_of(doctor, span, file);
}

/* The nearest folder at or above this one that is marked as a project's, or else this one. */
static const char *project_around(struct doctor *doctor, const char *start)
{
    for (const char *folder = start; strlen(folder) > 1;
         folder = path_folder(doctor->arena, folder))
        if (folder_has(doctor, folder, "pyproject.toml") ||
            folder_has(doctor, folder, "setup.py") || folder_has(doctor, folder, ".git/"))
            return folder;
    return start;
}

bool is_project_file(struct doctor *doctor, const struct span *span, const char *file)
{
    if (!is_own_file(doctor, span, file))
        return false;
    const char *script = main_file(doctor, span);
    const char *const starts[] = {arg_text(process_of(span)->header, KEY_CWD),
                                  script ? path_folder(doctor->arena, script) : NULL};
    file = absolute_at(doctor, span, file);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts[i] && strlen(starts[i]) > 1 &&
            path_below(project_around(doctor, starts[i]), file))
            return true;
    return false;
}

static struct caller own_caller(struct doctor *doctor, const struct span *span,
                                const struct args *args)
{
    struct caller caller;
    for (size_t i = 0; (caller = caller_at(args, i)).file; i++)
        if (is_own_file(doctor, span, caller.file))
            break;
    return caller;
}

struct caller own_line_before(struct doctor *doctor, const struct span *span)
{
    for (; span; span = span->parent) {
        if (span->category == CATEGORY_IMPORT && is_own_file(doctor, span, file_of(span)))
            return (struct caller){.file = file_of(span), .line = arg_number(span->args, KEY_LINE)};
        struct caller caller = own_caller(doctor, span, span->args);
        if (caller.file)
            return caller;
    }
    return (struct caller){0};
}

struct caller last_own_line(struct doctor *doctor, const struct finding *finding)
{
    const struct import_error *error = finding->error;
    if (!error)
        return finding->exception ? own_caller(doctor, finding->span, finding->exception)
                                  : own_line_before(doctor, finding->span);
    const struct args *raised = error->raised ? error->raised->args : NULL;
    if (is_own_file(doctor, error->root, arg_text(raised, KEY_ERROR_PATH)))
        return (struct caller){.file = arg_text(raised, KEY_ERROR_PATH),
                               .line = arg_number(raised, KEY_ERROR_LINE)};
    /* Only a traceback has the line of a module's body that called the code that raised. */
    const struct args *uncaught = process_of(error->root)->uncaught;
    struct caller caller = {0};
    if (raised && error->outcome == OUTCOME_FATAL && !error->later_exception)
        caller = own_caller(doctor, error->root, uncaught);
    return caller.file ? caller : own_line_before(doctor, error->root);
}

const char *line_words(struct doctor *doctor, const struct span *span, struct caller line)
{
    return finding_line_at(doctor, process_of(span), line.file, line.line, "").location;
}

const char *fix_without_cause(struct doctor *doctor, const struct finding *finding)
{
    struct caller line = last_own_line(doctor, finding);
    return line.file ? FORMAT(doctor,
                              "No cause is known. Start at %s, the last line of yours that led "
                              "here.",
                              line_words(doctor, finding->span, line))
                     : "No cause is known, and the trace shows no line of yours that led here.";
}

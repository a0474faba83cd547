/* An error that was caught, and is the first cause of a later one that was not. */
#include "analysis/doctor/first_cause/handlers.h"
#include "analysis/doctor/installed/installed.h"
#include "analysis/evidence/benign.h"

enum {
    MOST_ERRORS_BACK = 8
};

static size_t line_of(const struct span *span)
{
    return (size_t)arg_number(span->args, KEY_LINE);
}

/* Whether `later` came out of an import that stands in for that of `first`. */
static bool is_fallback(struct doctor *doctor, const struct import_error *first,
                        const struct import_error *later)
{
    for (const struct span *span = later->root; span && span != later->top->parent;
         span = span->parent)
        if (span->category == CATEGORY_IMPORT && span->parent == first->top->parent &&
            span->track == first->top->track && file_of(span) == file_of(first->top))
            return handler_leads_to(doctor, first->top, span);
    return later->top->parent == first->top->parent && later->top->track == first->top->track &&
           handler_leads_to(doctor, first->top, later->top);
}

/* A fallback that is there and broken is the thing to fix, if the first choice is only optional.
 */
static bool matters_more(const struct import_error *first, const struct import_error *later)
{
    const struct known_name *known = known_name(first->name);
    if (known && known->change != NAME_OF_PROJECT)
        return known->change == NAME_REMOVED || (known->change == NAME_ADDED && !later->raised);
    return first->broken || (!later->raised && later->root->module == first->top->module);
}

/* Whether a module lacks a name because it caught `first` before it got to bind it. */
static bool left_unbound(struct doctor *doctor, const struct import_error *first,
                         const char *module, const char *name)
{
    return module && name && first->outcome == OUTCOME_CAUGHT &&
           arg_is(first->top->args, KEY_IMPORTER, module) &&
           try_skipped_binding(doctor, first->top, name);
}

/* Whether the exception came from using a name that the failed import left unbound, or None. */
static bool misses_name(struct doctor *doctor, const struct import_error *first,
                        const struct args *exception)
{
    const char *file = arg_text(exception, KEY_ERROR_PATH);
    const char *message = arg_text(exception, KEY_MESSAGE);
    if (arg_is(exception, KEY_ERROR, "AttributeError") &&
        left_unbound(doctor, first, text_quoted(doctor->arena, message, "module '"),
                     text_quoted(doctor->arena, message, "' has no attribute '")))
        return true;
    /* None can be passed on to another module, but an unbound name cannot. */
    bool is_elsewhere = file != file_of(first->top);
    if (!file || !message || (is_elsewhere && !text_after(message, "'NoneType'")))
        return false;
    const char *statement = source_statement_at(doctor, first->top);
    const char *bound = source_find_word(statement, "import");
    const char *name = source_find_word(statement, "as") ? strrchr(statement, ' ') : bound;
    if (!bound || !name)
        return false;
    if (arg_is(exception, KEY_ERROR, "NameError")) {
        const char *unbound = text_quoted(doctor->arena, message, "name '");
        if (unbound && first->broken && strchr(bound, '*'))
            return source_may_bind(source_lines(doctor, first->broken, origin_of(first->broken)),
                                   unbound);
        return unbound && source_find_word(bound, unbound);
    }
    name += name == bound ? strlen("import") : 0;
    name += strspn(name, " ");
    name = FORMAT(doctor, "%.*s", (int)source_word(name), name);
    const char *attribute =
        text_quoted(doctor->arena, message, "'NoneType' object has no attribute '");
    const struct string_list *lines = source_lines(doctor, first->top, file);
    size_t line = (size_t)arg_number(exception, KEY_ERROR_LINE);
    if (!*name || !lines || !line || line > lines->count)
        return false;
    size_t binding = is_elsewhere ? source_binding_line(doctor, lines, name, 0) : 0;
    if (is_elsewhere && !(binding && source_imported(lines->items[binding - 1])))
        return false;
    return attribute
               ? strstr(lines->items[line - 1], FORMAT(doctor, "%s.%s", name, attribute)) != NULL
               : text_after(message, "'NoneType' object is not callable") &&
                     strstr(lines->items[line - 1], FORMAT(doctor, "%s(", name));
}

/* Whether the program's own complaint is about the failed import: it quotes the error, names a
 * module that is there and broken, or ends a loop that tried it. `fatal` is the complaint, if it
 * broke an import.
 */
static bool is_complaint_about(struct doctor *doctor, const struct import_error *first,
                               const struct import_error *fatal, const struct args *exception)
{
    if (first->outcome != OUTCOME_CAUGHT || (fatal && !fatal->raised))
        return false;
    /* Some keep the error, and quote it when the module is needed. */
    const char *message = arg_text_or(exception, KEY_MESSAGE, "");
    if (first->message && strchr(first->message, ' ') && strstr(message, first->message) &&
        strcmp(message, first->message) != 0)
        return true;
    /* mock.patch and pkgutil.resolve_name go on to look for the submodule as an attribute. */
    const char *name = first->broken ? first->broken->name : "";
    if (first->broken &&
        text_after(message, FORMAT(doctor, "module '%s' has no attribute '%s'",
                                   name_parent(doctor->arena, name), name_tail(name))))
        return true;
    if (!first->broken ||
        !TEXT_IS_ONE_OF(arg_text_or(exception, KEY_ERROR, ""), "ImportError", "ModuleNotFoundError",
                        "RuntimeError", "ImproperlyConfigured"))
        return false;
    const struct span *last = fatal ? last_in(fatal->raised, is_attempt) : NULL;
    if (last && has_failed(last) && last->parent == first->top->parent &&
        !arg_is(last->args, KEY_VIA, via_names[VIA_STATEMENT]) &&
        file_of(last) == file_of(first->top) && line_of(last) == line_of(first->top))
        return true;
    return source_find_word(message, first->broken->name) &&
           !text_after(message, "cannot import name") &&
           !name_is_within(arg_text_or(first->top->args, KEY_IMPORTER, ""),
                           name_head(doctor->arena, first->broken->name));
}

/* A __getattr__ that tries any name as a submodule has only found that there is no such name. */
static bool is_probe_of_getattr(const struct import_error *error)
{
    return !error->broken && arg_is(error->top->args, KEY_FUNCTION, "__getattr__") &&
           name_is_within(error->name, arg_text_or(error->top->args, KEY_IMPORTER, ""));
}

/* Whether a from-import lacks its name because the module's __getattr__ caught `first`. */
static bool is_hidden_by_getattr(const struct import_error *first, const struct import_error *later)
{
    const struct span *inner = first->top, *next = later->root->next_sibling;
    return later->missing && (inner->parent == later->root || inner == next) &&
           arg_is(inner->args, KEY_FUNCTION, "__getattr__") &&
           arg_is(inner->args, KEY_IMPORTER, later->name) && !is_probe_of_getattr(first) &&
           !arg_is(inner->args, KEY_ERROR, "AttributeError");
}

static bool is_raised_for(struct doctor *doctor, const struct import_error *first,
                          const struct args *exception)
{
    /* The handler's own exception may be wrapped again on its way out of that module. */
    bool wrapped_again = first->broken && file_of(first->top) &&
                         arg_is(exception, KEY_ERROR_PATH, file_of(first->top)) &&
                         source_handler_raises(doctor, first->top);
    return first->outcome >= OUTCOME_UNKNOWN && !is_probe_of_getattr(first) &&
           (wrapped_again || handler_raised(doctor, first->top, exception) ||
            (first->broken && loop_gave_up(doctor, first->top, exception)));
}

static void take_over(struct doctor *doctor, struct import_error *first, struct import_error *later)
{
    const char *exception = exception_words(doctor, later->type, error_message(later));
    first->failed_fallback = later->failed_fallback ? later->failed_fallback : later->import;
    first->later_exception = later->failed_fallback ? later->later_exception : exception;
    first->outcome = later->outcome;
    first->top = later->top;
    first->broken = later->broken ? later->broken : first->broken;
    later->root = NULL;
}

/* The module may have been imported long before the name was asked for. */
static void join_unbound(struct doctor *doctor, struct import_error *errors, size_t count,
                         struct import_error *later)
{
    if (!later->root || !later->missing || later->outcome == OUTCOME_CAUGHT)
        return;
    for (struct import_error *first = errors; first < errors + count; first++)
        if (first->root && process_of(first->root) == process_of(later->root) &&
            left_unbound(doctor, first, later->name, later->missing)) {
            take_over(doctor, first, later);
            first->failed_fallback = NULL;
            return;
        }
}

static void join_uncaught(struct doctor *doctor, struct import_error *errors, size_t count,
                          const struct process *process)
{
    struct import_error *first = NULL, *fatal = NULL;
    for (size_t i = 0; process->uncaught && i < count; i++) {
        if (!errors[i].root || process_of(errors[i].root) != process)
            continue;
        if (errors[i].outcome == OUTCOME_FATAL)
            fatal = &errors[i];
        else if (!first && misses_name(doctor, &errors[i], process->uncaught))
            first = &errors[i];
    }
    for (size_t i = 0; !first && process->uncaught && i < count; i++)
        if (errors[i].root && process_of(errors[i].root) == process &&
            is_complaint_about(doctor, &errors[i], fatal, process->uncaught))
            first = &errors[i];
    for (size_t i = count; !first && (!fatal || fatal->raised) && i-- > 0;)
        if (errors[i].root && process_of(errors[i].root) == process &&
            is_raised_for(doctor, &errors[i], process->uncaught))
            first = &errors[i];
    if (!first)
        return;
    if (fatal)
        fatal->root = NULL;
    first->outcome = OUTCOME_FATAL;
    first->failed_fallback = NULL;
    first->later_exception = exception_words(doctor, arg_text(process->uncaught, KEY_ERROR),
                                             arg_text(process->uncaught, KEY_MESSAGE));
}

/* Printing an error loads standard modules, but a program that recovers goes on to load others. */
static bool is_last_attempt(const struct span *top)
{
    const struct process *process = process_of(top);
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        if (span->category == CATEGORY_MODULE && span->end_ns > top->end_ns &&
            module_state_of(span) == MODULE_LOADED && origin_owner(span) != OWNER_STDLIB)
            return false;
    }
    return true;
}

/* An optional import is spelled out in the code that can do without it. A name that was computed
 * came from settings or from the command line. */
static bool is_suspect(struct doctor *doctor, const struct import_error *error)
{
    if (error->outcome < OUTCOME_UNKNOWN || error_skips_tests(error->type))
        return false;
    bool matters =
        error->broken
            ? !error_is_expected(doctor, error, error_is(error, "ModuleNotFoundError"))
            : arg_is(error->top->args, KEY_VIA, via_names[VIA_IMPORT_MODULE]) &&
                  error->top == evidence_of(doctor->evidence, process_of(error->top))->last_failed;
    return matters && is_last_attempt(error->top);
}

/* A command's main function often prints what it catches, and exits with no exception. */
static void join_exit(struct doctor *doctor, struct import_error *errors, size_t count,
                      const struct process *process)
{
    const struct process_ending *ending = evidence_of(doctor->evidence, process);
    if (ending->kind != ENDING_FINISHED || !ending->status)
        return;
    struct import_error *last = NULL, *latest = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!errors[i].root || process_of(errors[i].root) != process)
            continue;
        if (errors[i].outcome == OUTCOME_FATAL)
            return;
        if (errors[i].outcome != OUTCOME_REPORTED && errors[i].top->track->id == process->pid &&
            (errors[i].missing || strstr(errors[i].type ? errors[i].type : "", "ImportError") ||
             error_is(&errors[i], "ModuleNotFoundError")) &&
            handler_exits(doctor, errors[i].top, ending->status))
            last = &errors[i];
        if (errors[i].top->track->id == process->pid && !errors[i].top->module &&
            (errors[i].broken || site_owner(errors[i].top) != OWNER_STDLIB))
            latest = &errors[i];
    }
    int status = ending->status > 0 ? ending->status : ending->own_status;
    if (last) {
        last->outcome = OUTCOME_FATAL;
    } else if (status && latest && is_suspect(doctor, latest)) {
        latest->outcome = OUTCOME_UNKNOWN;
        latest->exit_status = status;
    }
}

size_t errors_join_consequences(struct doctor *doctor, struct import_error *errors, size_t count)
{
    /* An outer failure is listed before those inside it, so the first cause may be on either side.
     */
    for (size_t i = 0; i < count; i++) {
        struct import_error *later = &errors[i];
        if (!later->root || (later->outcome == OUTCOME_CAUGHT && !later->broken))
            continue;
        for (size_t k = i + MOST_ERRORS_BACK < count ? i + MOST_ERRORS_BACK : count;
             k-- > 0 && k + MOST_ERRORS_BACK >= i;) {
            struct import_error *first = &errors[k];
            if (first == later || !first->root || first->outcome < OUTCOME_UNKNOWN)
                continue;
            bool is_hidden = is_hidden_by_getattr(first, later);
            if (is_hidden || (is_fallback(doctor, first, later) && matters_more(first, later))) {
                take_over(doctor, first, later);
                first->failed_fallback = is_hidden ? NULL : first->failed_fallback;
                later = first;
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        join_unbound(doctor, errors, count, &errors[i]);
    for (size_t p = 0; p < doctor->profile->process_count; p++) {
        join_uncaught(doctor, errors, count, doctor->profile->processes[p]);
        join_exit(doctor, errors, count, doctor->profile->processes[p]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (errors[i].root)
            errors[kept++] = errors[i];
    return kept;
}

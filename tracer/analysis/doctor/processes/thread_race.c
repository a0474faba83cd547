/* Failures that take two threads: one meets a module that the other has not finished. */
#include "analysis/callers.h"
#include "analysis/doctor/processes/threads.h"

static struct finding *earlier_race(struct doctor *doctor, const struct span *span,
                                    const char *name)
{
    const char *package = name_head(doctor->arena, name);
    for (size_t i = 0; i < doctor->findings->count; i++) {
        struct finding *finding = doctor->findings->items[i];
        if (finding->kind == FINDING_THREAD_RACE && process_of(finding->span) == process_of(span) &&
            name_is_within(finding->module, package))
            return finding;
    }
    return NULL;
}

static const struct span *outermost_module(const struct span *span)
{
    while (span->module)
        span = span->module;
    return span;
}

/* `other` is the module that another thread was running at `time_ns`. */
static void describe(struct doctor *doctor, struct finding *finding, const struct span *other,
                     int64_t time_ns, const char *lacked)
{
    const struct span *wait = open_at(other->track, time_ns);
    bool is_cycle = wait && wait->category == CATEGORY_LOCK && *wait->name;
    finding->message = FORMAT(doctor, "%s was still being imported by %s when another thread %s.",
                              other->name, thread_words(doctor, other->track), lacked);
    if (is_cycle)
        EXTEND(doctor, finding->message,
               "The threads entered the cycle %s -> %s -> %s from opposite ends, so each held the "
               "lock that the other needed, and neither could wait.",
               wait->name, other->name, wait->name);
    add_thread(doctor, finding, is_cycle ? wait : other,
               FORMAT(doctor, "was importing %s", other->name));
    const char *first = outermost_module(other)->name;
    /* Any submodule of a package waits for the package, unless that is already running. */
    if (is_cycle && name_is_within(first, wait->name))
        first = wait->name;
    finding->fix = FORMAT(doctor, "Import %s before the threads start%s.", first,
                          other->category == CATEGORY_IMPORT || import_of(other)
                              ? is_cycle ? ", or break the cycle" : ""
                              : ", and use one of its names there so that it runs");
}

static bool report(struct doctor *doctor, const struct import_error *error,
                   const struct span *other, int64_t time_ns, const char *lacked)
{
    struct finding *finding = earlier_race(doctor, error->root, other->name);
    if (finding) {
        error_blame(doctor, error, finding);
    } else {
        finding = error_report(doctor, error, FINDING_THREAD_RACE, other->name);
        finding_escalate(finding, SEVERITY_WARNING, false);
        describe(doctor, finding, other, time_ns, lacked);
    }
    return true;
}

static const struct span *elsewhere(const struct span *span, const char *name, int64_t time_ns)
{
    return module_running(span, name)
               ? NULL
               : running_elsewhere(process_of(span), span->track, name, time_ns);
}

static bool is_wait(const struct span *span)
{
    return span->category == CATEGORY_LOCK;
}

/* From 3.13 a thread may hold a submodule's lock, and wait for its package before it has begun. */
static const struct span *holder_of(const struct span *wait)
{
    const struct span *other = elsewhere(wait, wait->name, wait->start_ns);
    const struct process *process = process_of(wait);
    for (size_t i = 0; !other && i < process->track_count; i++) {
        const struct span *open = open_at(process->tracks[i], wait->start_ns);
        open = open && open->track != wait->track && is_wait(open) ? open->parent : NULL;
        if (open && name_is_within(open->name, wait->name))
            other = open;
    }
    return other;
}

static bool is_partial(const struct span *span)
{
    return arg_flag(span->args, KEY_PARTIAL) && elsewhere(span, span->name, span->end_ns);
}

/* The module whose name an AttributeError misses, if another thread was running it. */
static const struct span *lacking_attribute(struct doctor *doctor, const struct process *process,
                                            const struct track *own, const char *message,
                                            int64_t time_ns)
{
    const char *owner = text_quoted(doctor->arena, message, " of module '");
    const char *name = text_quoted(doctor->arena, message, owner ? "submodule '" : "attribute '");
    owner = owner ? owner : text_quoted(doctor->arena, message, "module '");
    if (!owner || !name)
        return NULL;
    const struct span *submodule =
        running_elsewhere(process, own, name_join(doctor->arena, owner, name), time_ns);
    return submodule ? submodule : running_elsewhere(process, own, owner, time_ns);
}

/* The package whose failure in another thread took it out of sys.modules under this module. */
static const struct span *removed_parent(struct doctor *doctor, const struct import_error *error)
{
    if (!error_is(error, "KeyError") || arg_text(error->root->args, KEY_ERROR_PATH))
        return NULL;
    const char *parent = name_parent(doctor->arena, error->name);
    const struct span *other = elsewhere(error->root, parent, error->root->start_ns);
    return other && has_failed(other) ? other : NULL;
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const struct span *root = error->root, *other;
    if (process_of(root)->track_count < 2)
        return false;
    if (removed_parent(doctor, error))
        return true;
    if (error_is(error, "_DeadlockError")) {
        const struct span *wait = last_in(root, is_wait);
        wait = wait ? wait : root;
        other = holder_of(wait);
        return other && report(doctor, error, other, wait->start_ns, "asked for it");
    }
    if (error->missing) {
        other = elsewhere(root, error->name, root->end_ns);
        return other && arg_flag(root->args, KEY_PARTIAL) &&
               report(doctor, error, other, root->end_ns,
                      FORMAT(doctor, "needed its %s", error->missing));
    }
    if (!error->raised)
        return false;
    if (error_is(error, "AttributeError") &&
        (other = lacking_attribute(doctor, process_of(root), root->track, error->message,
                                   root->end_ns)))
        return report(doctor, error, other, root->end_ns, "used it");
    const struct span *partial = error_is(error, "NameError") ? last_in(root, is_partial) : NULL;
    return partial && report(doctor, error, elsewhere(partial, partial->name, partial->end_ns),
                             partial->end_ns, "took its names");
}

/* After the errors, so that it can join the finding on the other thread's failure. */
static void check_removals(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->module_count; i++) {
        const struct span *module = doctor->modules[i];
        struct import_error error = {
            .root = module, .name = module->name, .type = arg_text(module->args, KEY_ERROR)};
        const struct span *parent = removed_parent(doctor, &error);
        const struct process *process = process_of(module);
        for (size_t k = 0; parent && k < process->reported_count; k++)
            if (arg_is(process->reported[k].args, KEY_MESSAGE,
                       FORMAT(doctor, "'%s'", parent->name)))
                doctor_account_for(doctor, process->reported[k].args);
        if (!parent || !doctor_is_new(doctor, FINDING_THREAD_RACE, parent->name))
            continue;
        const char *words =
            FORMAT(doctor,
                   "The KeyError in %s is importlib's own: %s failed in %s and left "
                   "sys.modules, while %s was loading. Its code is not at fault.",
                   thread_words(doctor, module->track), parent->name,
                   thread_words(doctor, parent->track), module->name);
        struct finding *finding = earlier_race(doctor, module, parent->name);
        if (finding) {
            EXTEND(doctor, finding->message, "%s", words);
            continue;
        }
        finding =
            doctor_report(doctor, FINDING_THREAD_RACE, SEVERITY_WARNING, parent->name, module);
        finding->message = words;
        add_chain(doctor, finding, module);
        finding->fix = FORMAT(doctor, "Fix the failure of %s.", parent->name);
    }
}

/* A future keeps its exception, so the module has finished by the time that is raised again. */
static const struct span *finished_since(struct doctor *doctor, const struct process *process,
                                         const struct args *exception)
{
    const char *name = text_quoted(doctor->arena, arg_text(exception, KEY_MESSAGE), "module '");
    const struct span *module = name ? find_module_span(doctor, process, name) : NULL;
    const char *message = arg_text_or(exception, KEY_MESSAGE, "");
    /* From 3.13, a module beside the script gets advice to rename it instead. */
    bool was_partial = strstr(message, "partially initialized") ||
                       strstr(message, "has the same name as a library");
    bool from_pool = false;
    for (size_t i = 0; caller_at(exception, i).file; i++)
        from_pool |= TEXT_IS_ONE_OF(caller_at(exception, i).module, "concurrent.futures.thread",
                                    "multiprocessing.pool");
    return module && was_partial && from_pool && arg_is(exception, KEY_ERROR, "AttributeError") &&
                   module_state_of(module) == MODULE_LOADED
               ? module
               : NULL;
}

static void check_exception(struct doctor *doctor, const struct process *process,
                            const struct args *exception, int64_t time_ns)
{
    const char *message = arg_text(exception, KEY_MESSAGE);
    const struct span *other = arg_is(exception, KEY_ERROR, "AttributeError")
                                   ? lacking_attribute(doctor, process, NULL, message, time_ns)
                                   : NULL;
    if (!other && (other = finished_since(doctor, process, exception)))
        time_ns = other->end_ns;
    if (!other)
        return;
    doctor_account_for(doctor, exception);
    if (earlier_race(doctor, other, other->name))
        return;
    struct finding *finding =
        doctor_report(doctor, FINDING_THREAD_RACE, SEVERITY_ERROR, other->name, other);
    finding->fatal = exception == process->uncaught;
    add_exception_calls(doctor, finding, exception);
    describe(doctor, finding, other, time_ns, "used it, half initialised");
}

/* Outside any import, only the exception shows that a thread met a half-built module. */
static void scan(struct doctor *doctor)
{
    for (size_t p = 0; p < doctor->profile->process_count; p++) {
        const struct process *process = doctor->profile->processes[p];
        check_exception(doctor, process, process->uncaught, process->uncaught_ns);
        for (size_t i = 0; i < process->reported_count; i++)
            check_exception(doctor, process, process->reported[i].args,
                            process->reported[i].time_ns);
    }
}

const struct diagnosis thread_race_diagnosis = {
    .scan = scan, .explain = explain, .check = check_removals};

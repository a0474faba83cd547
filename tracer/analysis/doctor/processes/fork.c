/* A fork during an import: the child has the module half built, and perhaps its lock held. */
#include "analysis/doctor/processes/threads.h"

/* For a module that the child finds unfinished: the parent's run of it, unless the child began one.
 */
static const struct span *running_at_fork(struct doctor *doctor, const struct process *child,
                                          const char *name)
{
    if (!name || !child->parent || !arg_flag(child->header, KEY_FORKED))
        return NULL;
    const struct span *known = find_module_span(doctor, child, name);
    if (known && process_of(known) == child && !known->inherited)
        return NULL;
    return find_module_span(doctor, child->parent, name);
}

static void describe(struct doctor *doctor, struct finding *finding, const struct span *module,
                     const char *consequence)
{
    bool by_its_body = find_module_span(doctor, process_of(finding->span), module->name)->inherited;
    finding->message =
        by_its_body ? FORMAT(doctor, "The process was forked in the middle of importing %s, so %s.",
                             module->name, consequence)
                    : FORMAT(doctor,
                             "The process was forked while %s of its parent was importing %s. A "
                             "fork does not copy that thread, so %s.",
                             thread_words(doctor, module->track), module->name, consequence);
    ADD_EVIDENCE(doctor, finding, "In the parent, at the fork:");
    add_chain(doctor, finding, module);
    finding->fix =
        by_its_body
            ? FORMAT(doctor,
                     "Start processes from a function that is called once %s has been imported.",
                     module->name)
            : FORMAT(doctor,
                     "Import %s before the thread starts, or join the thread before the fork, or "
                     "start workers with multiprocessing's spawn or forkserver.",
                     module->name);
}

static void scan(struct doctor *doctor)
{
    for (size_t p = 0; p < doctor->profile->process_count; p++) {
        const struct process *child = doctor->profile->processes[p];
        for (size_t i = 0; child->parent && i < child->span_count; i++) {
            const struct span *wait = child->spans[i], *module;
            if (!waits_for_ever(doctor, wait) ||
                !(module = running_at_fork(doctor, child, wait->name)) ||
                !doctor_is_new(doctor, FINDING_FORK, wait->name))
                continue;
            struct finding *finding = doctor_report(doctor, FINDING_FORK, SEVERITY_ERROR,
                                                    wait->name, wait->parent ? wait->parent : wait);
            finding->fatal = true;
            add_chain(doctor, finding, wait);
            ADD_EVIDENCE(doctor, finding, "That waits for the lock of %s.", wait->name);
            describe(doctor, finding, module,
                     "nothing will ever release the module's lock: a deadlock");
        }
    }
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const struct process *child = process_of(error->root);
    const char *name = error->missing && arg_flag(error->root->args, KEY_PARTIAL) ? error->name
                       : error_is(error, "AttributeError")
                           ? text_quoted(doctor->arena, error->message, "initialized module '")
                           : NULL;
    const struct span *module = running_at_fork(doctor, child, name);
    /* A child that goes on with the import can meet an ordinary cycle. */
    if (!module || (module_running(error->root, name) && error->root->module &&
                    !error->root->module->inherited))
        return false;
    if (doctor_is_new(doctor, FINDING_FORK, name))
        describe(doctor, error_report(doctor, error, FINDING_FORK, name), module,
                 "the child has only the names that were bound by then");
    return true;
}

const struct diagnosis fork_diagnosis = {.scan = scan, .explain = explain};

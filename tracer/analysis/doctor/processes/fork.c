/* A fork during an import: the child has the module half built, and perhaps its lock held. */
#include "analysis/doctor/processes/threads.h"

/* The module of that name that was running in the parent at the fork, or NULL. */
static const struct span *running_at_fork(const struct process *child, const char *name)
{
    if (!name || !child->parent || !arg_flag(child->header, KEY_FORKED))
        return NULL;
    /* The child's trace begins with its first import, which may be long after the fork. */
    int64_t time_ns = child->start_ns;
    for (size_t i = 0; child->parent->forks && i < child->parent->fork_count; i++)
        if (arg_number(child->parent->forks[i].args, KEY_CHILD_PID) == child->pid)
            time_ns = child->parent->forks[i].time_ns;
    return running_elsewhere(child->parent, NULL, name, time_ns);
}

static bool is_inherited(const struct process *child, const char *name)
{
    for (size_t i = 0; i < child->span_count && child->spans[i]->inherited; i++)
        if (child->spans[i]->category == CATEGORY_MODULE && !strcmp(child->spans[i]->name, name))
            return true;
    return false;
}

static void describe(struct doctor *doctor, struct finding *finding, const struct span *module,
                     const char *consequence)
{
    bool by_its_body = is_inherited(process_of(finding->span), module->name);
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
            if (!waits_for_ever(doctor, wait) || !(module = running_at_fork(child, wait->name)) ||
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
    const struct span *module = running_at_fork(child, name);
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

/* Network calls and subprocesses at import. */
#include <stdlib.h>

#include "analysis/doctor/cost/put_off.h"
#include "analysis/doctor/diagnosis.h"

enum {
    MOST_EFFECTS_LISTED = 5,
    LEAST_COST_NS = 10000000
};

/* NULL for the effects that are an ordinary part of loading. */
static const char *action_of(const struct span *effect)
{
    if (arg_is(effect->args, KEY_KIND, EFFECT_SUBPROCESS))
        return "starts a subprocess";
    if (strcmp(effect->name, "socket.bind") == 0)
        return "binds a socket";
    if (arg_is(effect->args, KEY_KIND, EFFECT_SOCKET) || arg_is(effect->args, KEY_KIND, EFFECT_DNS))
        return "uses the network";
    return NULL;
}

/* Libraries bind a socket only to learn whether IPv6 works, and nothing is sent. */
static enum severity severity_of(struct doctor *doctor, const struct span *effect)
{
    if (owner_on_disk(doctor, effect->module) == OWNER_USER)
        return SEVERITY_WARNING;
    return strcmp(effect->name, "socket.bind") == 0 ? SEVERITY_BENIGN : SEVERITY_NOTE;
}

/* An effect is only an instant. This is the time from it to the next event of another line, or of
 * another effect, without the spans in between. */
static int64_t time_after(const struct span *effect)
{
    int64_t time_ns = 0;
    for (const struct span *last = effect, *next;; last = next) {
        next = last->next_sibling;
        time_ns += (next ? next->start_ns : effect->parent->end_ns) - last->end_ns;
        bool is_same_file = next && file_of(next) == file_of(effect);
        if (!next || (next->category == CATEGORY_EFFECT && action_of(next)) ||
            (is_same_file &&
             arg_number(next->args, KEY_LINE) != arg_number(effect->args, KEY_LINE)))
            return time_ns;
    }
}

/* Only waiting is counted, so that what the module computes afterwards is not blamed on the call.
 */
static void add_cost(struct doctor *doctor, struct finding *finding)
{
    const struct module *module = profile_module_of(doctor->profile, finding->span->module);
    int64_t waiting_ns = module ? module->phase_ns[PHASE_BODY] - module->cpu_us * 1000 : 0;
    if (waiting_ns < finding->cost_ns)
        finding->cost_ns = waiting_ns;
    if (finding->cost_ns < LEAST_COST_NS)
        finding->cost_ns = 0;
    else
        EXTEND(doctor, finding->message, "It then waits for %s.",
               words_time(doctor->arena, finding->cost_ns));
}

static void check(struct doctor *doctor)
{
    size_t count, first_finding = doctor->findings->count;
    const struct span **effects = profile_spans(doctor->profile, CATEGORY_EFFECT, &count);
    struct lookup by_module = {0}, listed = {0};
    for (size_t i = 0; i < count; i++) {
        const struct span *effect = effects[i], *module = effect->module;
        const char *action = action_of(effect);
        if (!action || !module)
            continue;
        struct lookup_key key = {.first = (uintptr_t)module->name, .second = (uintptr_t)action};
        struct finding *finding = lookup_get(&by_module, key);
        if (!finding) {
            finding = doctor_report(doctor, FINDING_SIDE_EFFECT, severity_of(doctor, effect),
                                    module->name, effect);
            finding->message = FORMAT(doctor, "%s %s while it is imported.", module->name, action);
            finding->fix = advice_to_put_off(doctor, module, "call");
            add_chain(doctor, finding, module);
            lookup_put(&by_module, key, finding);
        }
        if (profile_counts(doctor->profile, process_of(effect)))
            finding->cost_ns += time_after(effect);

        /* One call raises several events, such as a look-up and then a connection. */
        const char *target = arg_text_or(effect->args, KEY_TARGET, "");
        struct lookup_key call = {(uintptr_t)finding, doctor_key(doctor, target),
                                  (uintptr_t)arg_number(effect->args, KEY_LINE)};
        struct lookup_key tally = lookup_key_of(finding);
        uintptr_t calls = (uintptr_t)lookup_get(&listed, tally);
        if (lookup_get(&listed, call) || calls > MOST_EFFECTS_LISTED)
            continue;
        lookup_put(&listed, call, finding);
        lookup_put(&listed, tally, (void *)(calls + 1));
        if (calls == MOST_EFFECTS_LISTED)
            ADD_EVIDENCE(doctor, finding, "... and more");
        else
            add_site(doctor, finding, effect,
                     FORMAT(doctor, "%s%s%s", effect->name, *target ? " " : "", target));
    }
    for (size_t i = first_finding; i < doctor->findings->count; i++)
        add_cost(doctor, doctor->findings->items[i]);
    lookup_free(&listed);
    lookup_free(&by_module);
    free(effects);
}

const struct diagnosis side_effects_diagnosis = {.check = check};

/* Network calls and subprocesses at import. */
#include <stdlib.h>

#include "analysis/doctor/diagnosis.h"

enum {
    MOST_EFFECTS_LISTED = 5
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

static const char *fix_for(struct doctor *doctor, const struct span *effect)
{
    if (origin_owner(effect->module) == OWNER_USER)
        return "Move the call into a function that runs when its result is first needed.";
    for (const struct span *import = effect; (import = span_enclosing(import, CATEGORY_IMPORT));)
        if (site_owner(import) == OWNER_USER && words_site(doctor->arena, import))
            return FORMAT(doctor, "To put it off, move `%s` at %s into the function that needs it.",
                          words_import(doctor->arena, import), words_site(doctor->arena, import));
    return "Only the library can avoid it.";
}

static void check(struct doctor *doctor)
{
    size_t count;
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
            finding->fix = fix_for(doctor, effect);
            add_chain(doctor, finding, module);
            lookup_put(&by_module, key, finding);
        }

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
    lookup_free(&listed);
    lookup_free(&by_module);
    free(effects);
}

const struct diagnosis side_effects_diagnosis = {.check = check};

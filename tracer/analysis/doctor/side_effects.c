/* Network calls and subprocesses at import. */
#include <stdlib.h>
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/places.h"

enum {
    MOST_EFFECTS_CITED = 5
};

/* NULL for the effects that are an ordinary part of loading. */
static const char *action_of(const struct span *effect)
{
    if (arg_is(effect->args, KEY_KIND, "subprocess"))
        return "starts a subprocess";
    if (strcmp(effect->name, "socket.bind") == 0)
        return "binds a socket";
    if (arg_is(effect->args, KEY_KIND, "socket") || arg_is(effect->args, KEY_KIND, "dns"))
        return "uses the network";
    return NULL;
}

/* Libraries bind a socket only to learn whether IPv6 works, and nothing is sent. */
static enum severity severity_of(struct doctor *doctor, const struct span *effect)
{
    if (true_owner(doctor, effect->module) == OWNER_USER)
        return SEVERITY_WARNING;
    return strcmp(effect->name, "socket.bind") == 0 ? SEVERITY_BENIGN : SEVERITY_NOTE;
}

static const char *fix_for(struct doctor *doctor, const struct span *effect)
{
    if (origin_owner(effect->module) == OWNER_USER)
        return "Move the call into a function that runs when its result is first needed.";
    for (const struct span *import = effect; (import = span_enclosing(import, CATEGORY_IMPORT));)
        if (site_owner(import) == OWNER_USER && words_site(doctor->arena, import))
            return SAY(doctor, "To put it off, move `%s` at %s into the function that needs it.",
                       words_import(doctor->arena, import), words_site(doctor->arena, import));
    return "Only the library can avoid it.";
}

void check_side_effects(struct doctor *doctor)
{
    size_t count;
    const struct span **effects = profile_spans(doctor->profile, CATEGORY_EFFECT, &count);
    struct lookup by_module = {0}, cited = {0};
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
            finding->message = SAY(doctor, "%s %s while it is imported.", module->name, action);
            finding->fix = fix_for(doctor, effect);
            cite_chain(doctor, finding, module);
            lookup_put(&by_module, key, finding);
        }

        /* One call raises several events, such as a look-up and then a connection. */
        const char *target = arg_text_or(effect->args, KEY_TARGET, "");
        struct lookup_key call = {(uintptr_t)finding, doctor_key(doctor, target),
                                  (uintptr_t)arg_number(effect->args, KEY_LINE)};
        struct lookup_key tally = {.first = (uintptr_t)finding};
        uintptr_t calls = (uintptr_t)lookup_get(&cited, tally);
        if (lookup_get(&cited, call) || calls > MOST_EFFECTS_CITED)
            continue;
        lookup_put(&cited, call, finding);
        lookup_put(&cited, tally, (void *)(calls + 1));
        if (calls == MOST_EFFECTS_CITED)
            cite_file(doctor, finding, NULL, 0, "... and more");
        else
            cite_site(doctor, finding, effect,
                      SAY(doctor, "%s%s%s", effect->name, *target ? " " : "", target));
    }
    lookup_free(&cited);
    lookup_free(&by_module);
    free(effects);
}

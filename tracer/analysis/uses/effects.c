/* Modules that matter though nothing uses their names: plugins, routes, patches. */
#include <string.h>

#include "analysis/uses/index.h"

/* It counts against each statement on the way to the module's load. */
static void add_effect(const struct analysis *analysis, struct outside_effect wanted)
{
    if (wanted.of == wanted.on)
        return;
    struct uses *uses = uses_of(analysis);
    struct outside_effect *effect = arena_bytes(uses->arena, sizeof *effect);
    *effect = wanted;
    for (const struct span *span = effect->of->span; span; span = span->parent) {
        const struct statement *statement = span->category == CATEGORY_IMPORT
                                                ? profile_statement_of(&analysis->profile, span)
                                                : NULL;
        struct statement_uses *own = statement ? &uses->of_statement[statement->index] : NULL;
        if (own)
            ARENA_APPEND(uses->arena, own->effects, own->effect_count, effect);
    }
}

/* The standard library's callbacks, for exit, fork and the like, serve only its own users. */
void effects_add_call(const struct analysis *analysis, const struct module *of,
                      const struct module *on, const struct use *use)
{
    if (of->owner != OWNER_STDLIB)
        add_effect(analysis, (struct outside_effect){of, on, use->file, use->line, NULL});
}

/* Only older traces tell which other module was loading at a use. */
void effects_add_traced(const struct analysis *analysis)
{
    const struct uses *uses = uses_of(analysis);
    struct lookup seen = {0};
    for (size_t i = 0; i < uses->count; i++) {
        const struct use *use = uses->all[i];
        const struct statement *statement = use->binding ? use->binding->statement : NULL;
        if (!statement || use->binding->name || statement->file != use->file)
            continue;
        const struct module *holder =
            profile_module_of(&analysis->profile, statement->span->module);
        struct lookup_key key = {(uintptr_t)holder, (uintptr_t)use->during, 0};
        if (!holder || lookup_get(&seen, key))
            continue;
        lookup_put(&seen, key, &seen);
        effects_add_call(analysis, holder, use->during, use);
    }
    lookup_free(&seen);
}

static const struct module *module_holding(const struct profile *profile, struct arena *arena,
                                           const char *dotted)
{
    char *name = arena_printf(arena, "%s", dotted), *dot;
    while (!profile_module(profile, name) && (dot = strrchr(name, '.')))
        *dot = '\0';
    return profile_module(profile, name);
}

/* Most calls into the standard library leave nothing behind. */
static bool changes_the_process(const char *target)
{
    static const char *const targets[] = {
        "builtins",       "codecs.register", "locale.setlocale",   "logging.basicConfig",
        "logging.config", "os.chdir",        "mimetypes.add_type", "os.environ",
        "signal.signal",  "sys.excepthook",  "sys.meta_path",      "sys.path",
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (name_is_within(target, targets[i]))
            return true;
    return false;
}

void uses_add_effect(const struct analysis *analysis, const struct module *module,
                     const char *target, int64_t line, bool is_decorator)
{
    struct arena *arena = uses_of(analysis)->arena;
    const struct module *on = module_holding(&analysis->profile, arena, target);
    bool is_general = !on || on->owner == OWNER_STDLIB;
    /* In the user's own modules, any statement that is run only for its effect counts. One that
     * acts on a library counts even if that is deferred too, since others may load it first. */
    bool is_outside = is_general || (on->owner != OWNER_USER && !is_decorator);
    if (changes_the_process(target) || (is_outside && module->owner == OWNER_USER))
        on = NULL;
    else if (is_general)
        return;
    add_effect(analysis, (struct outside_effect){module, on, uses_file_of(module), line,
                                                 arena_printf(arena, "%s", target)});
}

const char *uses_file_of(const struct module *module)
{
    return module->span && arg_is(module->span->args, KEY_KIND, KIND_SOURCE)
               ? arg_text(module->span->args, KEY_ORIGIN)
               : NULL;
}

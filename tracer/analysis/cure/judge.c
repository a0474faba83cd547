/* Tells a cure from a change that lets the program exit with 0 by leaving work out.
 *
 * A module that ran in the failing run must run again, and one that the failure came through must
 * now load. What a replaced module imported is let off: another copy has other needs. */
#include <stdlib.h>
#include <string.h>

#include "analysis/cure/cure.h"
#include "analysis/doctor/spans.h"

static const struct module *counterpart(struct changed_run run, const char *name)
{
    return run.analysis && name ? profile_module(&run.analysis->profile, name) : NULL;
}

static bool has_other_origin(const struct span *span, const struct module *now)
{
    const char *before = origin_of(span), *after = now ? origin_of(now->span) : NULL;
    return before && now && module_is_loaded(now) && strcmp(before, after ? after : "") != 0;
}

static bool is_replaced(const struct span *span, struct changed_run run)
{
    return run.analysis ? has_other_origin(span, counterpart(run, span->name))
                        : origin_owner(span) != OWNER_USER;
}

static bool is_let_off(const struct analysis *failing, const struct module *module,
                       const struct cure *cure, struct changed_run run)
{
    const struct span *import = import_of(module->span);
    if (!import || TEXT_IS_ONE_OF(module->name, "sitecustomize", "usercustomize"))
        return true;
    /* What the standard library and start-up import differs from one Python to the next. */
    if (module->owner != OWNER_USER &&
        (module->owner == OWNER_STDLIB || site_owner(import) == OWNER_STDLIB ||
         site_owner(import) == OWNER_UNKNOWN))
        return true;
    const char *name = arg_text(import->args, KEY_IMPORTER);
    const struct module *importer = name ? profile_module(&failing->profile, name) : NULL;
    if (importer && importer->span && is_replaced(importer->span, run))
        return true;
    /* To break a cycle or end a second run of a file is to load less, on purpose. */
    bool loads_less = cure->finding && (cure->finding->kind == FINDING_CIRCULAR ||
                                        cure->finding->kind == FINDING_LOADED_TWICE);
    for (const struct span *up = module->span; up; up = up->module) {
        if (up != module->span && is_replaced(up, run))
            return true;
        if (loads_less && strcmp(up->name, cure->finding->module) == 0 &&
            !counterpart(run, up->name))
            return true;
    }
    return loads_less && module->state != MODULE_LOADED && module->span->module;
}

static bool logs_import(const char *log, const char *name)
{
    for (const char *rest; (log = strstr(log, "\nimport '")); log++)
        if ((rest = text_after(log + strlen("\nimport '"), name)) && *rest == '\'')
            return true;
    return false;
}

static bool has_run(struct changed_run run, const char *name, bool must_load)
{
    if (!run.analysis)
        return !must_load || logs_import(run.verbose_log, name);
    const struct module *now = counterpart(run, name);
    return now && (now->state == MODULE_PRELOADED || now->state == MODULE_UNSEEN ||
                   (must_load ? module_is_loaded(now) : module_ran(now)));
}

static bool is_behind_error(const struct findings *findings, const struct module *module)
{
    for (size_t i = 0; i < findings->counts[SEVERITY_ERROR]; i++) {
        if (strcmp(findings->items[i]->module, module->name) == 0)
            return true;
        for (const struct span *up = findings->items[i]->span; up; up = up->module)
            if (up->category == CATEGORY_MODULE && strcmp(up->name, module->name) == 0)
                return true;
    }
    return false;
}

const char *cure_skipped_module(const struct analysis *failing, const struct findings *findings,
                                const struct cure *cure, struct changed_run run)
{
    for (size_t i = 0; i < failing->profile.module_count; i++) {
        const struct module *module = failing->profile.modules[i];
        /* A finding's edit gives a name that was not found its right spelling. */
        bool is_respelled = cure->finding && module->state == MODULE_NOT_FOUND;
        bool must_load =
            module_is_loaded(module) || (!is_respelled && is_behind_error(findings, module));
        if (module->span && (must_load || module_ran(module)) &&
            !has_run(run, module->name, must_load) && !is_let_off(failing, module, cure, run))
            return module->name;
    }
    return NULL;
}

const struct finding *cure_hidden_error(const struct findings *failing,
                                        const struct findings *changed)
{
    const struct finding *first = NULL;
    size_t count = 0;
    for (size_t i = changed->counts[SEVERITY_ERROR]; i-- > 0;) {
        /* A trial starts from a sitecustomize, which then claims not to be there. */
        if (strcmp(changed->items[i]->module, "sitecustomize") != 0) {
            first = changed->items[i];
            count++;
        }
    }
    return count >= failing->counts[SEVERITY_ERROR] ? first : NULL;
}

const char *cure_moved_module(struct arena *arena, const struct analysis *failing,
                              const struct analysis *changed)
{
    for (size_t i = 0; changed && i < failing->profile.module_count; i++) {
        const struct module *module = failing->profile.modules[i];
        const struct module *now = profile_module(&changed->profile, module->name);
        if (module->owner == OWNER_USER && has_other_origin(module->span, now) &&
            origin_of(now->span))
            return arena_printf(arena, "%s then comes from %s, and not from %s.", module->name,
                                origin_of(now->span),
                                short_path(module->span, origin_of(module->span)));
    }
    return NULL;
}

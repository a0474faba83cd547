/* Lazy imports whose module loads during start-up all the same. */

#include "analysis/activity.h"
#include "analysis/doctor/diagnosis.h"

/* A script's own work is start-up only where no function or condition holds it. */
static bool is_at_start_up(struct doctor *doctor, const struct span *import)
{
    while (span_enclosing(import, CATEGORY_IMPORT))
        import = span_enclosing(import, CATEGORY_IMPORT);
    if (arg_text(import->args, KEY_FUNCTION))
        return false;
    const char *line = source_at(doctor, import);
    return !line || !source_indent(line);
}

static struct finding *report(struct doctor *doctor, const struct span *declaration,
                              const struct span *cause, const struct span *module)
{
    bool own = site_owner(declaration) == OWNER_USER;
    struct finding *finding =
        doctor_report(doctor, FINDING_LAZY_DEFEATED, own ? SEVERITY_NOTE : SEVERITY_BENIGN,
                      declaration->name, declaration);
    const char *site = words_site(doctor->arena, cause);
    finding->cost_ns = span_duration(module);
    add_import(doctor, finding, declaration, NULL);
    finding->message =
        FORMAT(doctor, "%s is imported lazily, but %s %s it during start-up, which costs %s.",
               declaration->name, site ? site : "other code",
               arg_is(cause->args, KEY_VIA, via_names[VIA_LAZY]) ? "uses" : "imports",
               words_time(doctor->arena, finding->cost_ns));
    return finding;
}

static void report_use(struct doctor *doctor, const struct span *declaration,
                       const struct span *use, const struct span *module)
{
    struct finding *finding = report(doctor, declaration, use, module);
    const char *line = source_quote_at(doctor, use), *function = arg_text(use->args, KEY_FUNCTION);
    add_site(doctor, finding, use,
             FORMAT(doctor, "%s  (the first use%s%s)", line ? line : "...", function ? ", in " : "",
                    function ? function : ""));
    finding->fix =
        function ? FORMAT(doctor, "Do not run %s at import, or drop `lazy`.", function)
                 : "Move that use into a function, or drop `lazy`. Base classes, decorators and "
                   "default values are evaluated at import.";
}

static void check_declaration(struct doctor *doctor, struct lazy_import lazy)
{
    const struct span *module =
        find_module_span(doctor, process_of(lazy.declaration), lazy.declaration->name);
    const struct span *cause = module ? import_of(module) : NULL;
    if (!cause || module_state_of(module) != MODULE_LOADED || !is_at_start_up(doctor, cause) ||
        /* A package's own submodules cannot run without it. */
        name_is_within(arg_text_or(lazy.declaration->args, KEY_IMPORTER, ""), module->name))
        return;
    if (arg_is(cause->args, KEY_VIA, via_names[VIA_LAZY])) {
        if (arg_text(cause->args, KEY_DECLARED_FILE) == file_of(lazy.declaration))
            report_use(doctor, lazy.declaration, cause, module);
        return;
    }
    struct finding *finding = report(doctor, lazy.declaration, cause, module);
    add_chain(doctor, finding, module);
    if (site_owner(cause) == OWNER_USER) {
        finding->fix = "Make that import lazy too, or move it into a function.";
        finding->unpatched = "the import may be there for its effect";
        suggest_at(doctor, finding, cause, (struct source_change){.action = "lazy"});
    } else {
        finding->fix =
            FORMAT(doctor, "`importtrace why %s` shows which of your imports to defer as well.",
                   module->name);
    }
}

static void check(struct doctor *doctor)
{
    const struct activity *activity = activity_of(doctor->profile);
    for (size_t i = 0; i < activity->lazy_count; i++)
        check_declaration(doctor, activity->lazy[i]);
}

const struct diagnosis lazy_diagnosis = {.check = check};

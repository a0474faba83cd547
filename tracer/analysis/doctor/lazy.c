/* Lazy imports whose module loads during start-up all the same. */
#include <stdlib.h>
#include <string.h>

#include "analysis/activity.h"
#include "analysis/doctor/checks.h"
#include "analysis/doctor/edits.h"
#include "analysis/doctor/source.h"

/* A script's own work is start-up only where no function or condition holds it. */
static bool is_at_start_up(struct exam *exam, const struct span *import)
{
    while (span_enclosing(import, CATEGORY_IMPORT))
        import = span_enclosing(import, CATEGORY_IMPORT);
    if (arg_text(import->args, KEY_FUNCTION))
        return false;
    const char *line = source_at(exam, import);
    return !line || !strspn(line, " \t");
}

static struct finding *report(struct exam *exam, const struct span *declaration,
                              const struct span *cause, const struct span *module)
{
    bool own = site_owner(declaration) == OWNER_USER;
    struct finding *finding =
        exam_report(exam, FINDING_LAZY_DEFEATED, own ? SEVERITY_NOTE : SEVERITY_BENIGN,
                    declaration->name, declaration);
    const char *site = words_site(exam->arena, cause);
    finding->cost_ns = span_duration(module);
    cite_import(exam, finding, declaration, NULL);
    finding->message =
        SAY(exam, "%s is imported lazily, but %s %s it during start-up, which costs %s.",
            declaration->name, site ? site : "other code",
            arg_is(cause->args, KEY_VIA, "lazy") ? "uses" : "imports",
            words_time(exam->arena, finding->cost_ns));
    return finding;
}

static void report_use(struct exam *exam, const struct span *declaration, const struct span *use,
                       const struct span *module)
{
    struct finding *finding = report(exam, declaration, use, module);
    const char *line = source_at(exam, use), *function = arg_text(use->args, KEY_FUNCTION);
    cite_site(exam, finding, use,
              SAY(exam, "%s  (the first use%s%s)", line ? line + strspn(line, " \t") : "...",
                  function ? ", in " : "", function ? function : ""));
    finding->fix =
        function ? SAY(exam, "Do not run %s at import, or drop `lazy`.", function)
                 : "Move that use into a function, or drop `lazy`. Base classes, decorators and "
                   "default values are evaluated at import.";
}

static void check_declaration(struct exam *exam, struct lazy_import lazy)
{
    const struct span *module =
        exam_run_of(exam, process_of(lazy.declaration), lazy.declaration->name);
    const struct span *cause = module ? import_of(module) : NULL;
    if (!cause || module_state_of(module) != MODULE_LOADED || !is_at_start_up(exam, cause) ||
        /* A package's own submodules cannot run without it. */
        name_is_within(arg_text_or(lazy.declaration->args, KEY_IMPORTER, ""), module->name))
        return;
    if (arg_is(cause->args, KEY_VIA, "lazy")) {
        if (arg_text(cause->args, KEY_DECLARED_FILE) == arg_text(lazy.declaration->args, KEY_FILE))
            report_use(exam, lazy.declaration, cause, module);
        return;
    }
    struct finding *finding = report(exam, lazy.declaration, cause, module);
    cite_chain(exam, finding, module);
    if (site_owner(cause) == OWNER_USER) {
        finding->fix = "Make that import lazy too, or move it into a function.";
        const char *line = source_at(exam, cause);
        if (line && !strspn(line, " \t") && !strpbrk(line, "*(\\;"))
            suggest_statement(exam, finding, cause, SAY(exam, "lazy %s", line));
    } else {
        finding->fix =
            SAY(exam, "`importtrace why %s` shows which of your imports to defer as well.",
                module->name);
    }
}

void check_lazy_imports(struct exam *exam)
{
    size_t count;
    struct lazy_import *lazies = activity_lazy(exam->profile, &count);
    for (size_t i = 0; i < count; i++)
        check_declaration(exam, lazies[i]);
    free(lazies);
}

/* Finders and loaders that have only the methods of PEP 302. */
#include "analysis/doctor/installed/installed.h"

enum {
    LAST_WITH_FIND_MODULE = 11,
    MOST_FILES_READ = 2000
};

bool is_skipped_finder(const struct span *finder)
{
    return arg_flag(finder->args, KEY_LEGACY) &&
           python_minor(process_of(finder)) > LAST_WITH_FIND_MODULE;
}

static bool add_definition_in(struct doctor *doctor, struct finding *finding, const char *file)
{
    size_t line =
        source_definition_line(doctor, source_lines(doctor, finding->span, file), finding->module);
    if (line)
        add_evidence_at(doctor, finding, file, (int64_t)line,
                        FORMAT(doctor, "%s is defined here", finding->module));
    return line;
}

/* A trace has only the type's name. Its module is likely to be one of the last to have started. */
static void add_definition(struct doctor *doctor, struct finding *finding)
{
    if (add_definition_in(doctor, finding, main_file(doctor, finding->span)))
        return;
    for (size_t i = doctor->module_count; i-- > 0 && doctor->files_scanned < MOST_FILES_READ;) {
        const struct span *module = doctor->modules[i];
        if (module->start_ns > finding->span->start_ns || origin_owner(module) == OWNER_STDLIB)
            continue;
        doctor->files_scanned++;
        if (add_definition_in(doctor, finding, origin_of(module)))
            return;
    }
}

static struct finding *finding_on(struct doctor *doctor, const char *type)
{
    return lookup_get(&doctor->legacy_types, lookup_key_of(type));
}

/* NULL if there is one already. */
static struct finding *report(struct doctor *doctor, const struct span *span, const char *type,
                              enum severity severity)
{
    if (finding_on(doctor, type))
        return NULL;
    struct finding *finding = doctor_report(doctor, FINDING_LEGACY_FINDER, severity, type, span);
    lookup_put(&doctor->legacy_types, lookup_key_of(type), finding);
    add_definition(doctor, finding);
    return finding;
}

static void check_finder(struct doctor *doctor, const struct span *finder)
{
    bool skipped = is_skipped_finder(finder), meta = arg_is(finder->args, KEY_ROLE, ROLE_META);
    struct finding *finding =
        report(doctor, finder, finder->name, skipped ? SEVERITY_WARNING : SEVERITY_NOTE);
    if (!finding)
        return;
    finding->message =
        FORMAT(doctor, "The finder %s has find_module but no find_spec. %s", finder->name,
               !skipped ? "It works here, but from Python 3.12 it will not."
               : meta   ? "From 3.12, Python skips such a finder without a word."
                        : "From 3.12, every search that reaches its path entry fails.");
    finding->fix =
        FORMAT(doctor,
               "Upgrade the library that installs it, or add find_spec(self, name, %s"
               "target=None), which returns importlib.util.spec_from_loader(name, loader) or None.",
               meta ? "path=None, " : "");
    const struct span *import = span_enclosing(finder, CATEGORY_IMPORT);
    if (import)
        add_import(doctor, finding, import, "the first search to meet it");
}

static void check_loader(struct doctor *doctor, const struct span *module, const char *consequence)
{
    /* Python 2 has no other kind of loader. */
    const char *type = python_minor(process_of(module)) ? arg_text(module->args, KEY_LOADER) : NULL;
    struct finding *finding = type ? report(doctor, module, type, SEVERITY_NOTE) : NULL;
    if (!finding)
        return;
    finding->message =
        FORMAT(doctor, "The loader %s has load_module but no exec_module. %s", type, consequence);
    finding->fix =
        "Upgrade the library that installs it, or give it create_module(self, spec), which "
        "may return None, and exec_module(self, module).";
    add_chain(doctor, finding, module);
}

static void scan(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->finder_count; i++)
        if (arg_flag(doctor->finders[i]->args, KEY_LEGACY))
            check_finder(doctor, doctor->finders[i]);
    for (size_t i = 0; i < doctor->module_count; i++)
        for (const struct span *step = doctor->modules[i]->first_child; step;
             step = step->next_sibling)
            if (step->category == CATEGORY_LOADER && strcmp(step->name, "load_module") == 0)
                check_loader(doctor, doctor->modules[i],
                             "It works here, but from Python 3.15 it will not.");
}

void blame_skipped_finders(struct doctor *doctor, const struct import_error *error,
                           const struct span *search, enum severity severity)
{
    for (const struct span *finder = search->first_child; finder; finder = finder->next_sibling) {
        struct finding *finding =
            is_skipped_finder(finder) ? finding_on(doctor, finder->name) : NULL;
        if (finding && severity != SEVERITY_BENIGN &&
            finding_escalate(finding, SEVERITY_WARNING, false))
            add_import(doctor, finding, error->root, "not found; it may have supplied this");
    }
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const struct span *module = error->raised;
    if (!module || !(error_is(error, "AttributeError") || error_is(error, "ImportError")))
        return false;
    struct finding *finding = NULL;
    bool ran = false;
    for (const struct span *span = module; span;
         span = span_next_within(module, span, span->category != CATEGORY_IMPORT)) {
        if (is_skipped_finder(span) && arg_text(span->args, KEY_ERROR))
            finding = finding_on(doctor, span->name);
        ran |= span->category == CATEGORY_LOADER && span->first_child;
    }
    if (!finding && !ran && python_minor(process_of(module)) >= 15 &&
        error_is(error, "AttributeError") && arg_is(module->args, KEY_KIND, KIND_CUSTOM)) {
        check_loader(doctor, module, "Python 3.15 no longer calls it.");
        finding = finding_on(doctor, arg_text(module->args, KEY_LOADER));
    }
    if (finding)
        error_blame(doctor, error, finding);
    return finding;
}

const struct diagnosis legacy_finder_diagnosis = {.scan = scan, .explain = explain};

/* Cycles: the ones that fail, and the ones that only see a module half built. */
#include "analysis/doctor/structure/structure.h"

/* "hen -> egg -> hen". `start` is NULL for __main__. */
static const char *cycle_text(struct doctor *doctor, const struct span *start,
                              const struct span *inner)
{
    enum {
        MOST_NAMES = 8
    };
    const char *name = start ? start->name : "__main__", *ring = name;
    for (size_t count = 0; inner != start && count <= MOST_NAMES; inner = inner->module)
        ring = FORMAT(doctor, "%s -> %s", count++ < MOST_NAMES ? inner->name : "...", ring);
    return FORMAT(doctor, "%s -> %s", name, ring);
}

/* Python blames a cycle for any name that a running module lacks, even a misspelt one. */
static bool is_yet_to_bind(struct doctor *doctor, const struct import_error *error,
                           const struct span *start)
{
    const struct string_list *lines = source_lines(doctor, start, origin_of(start));
    if (!arg_flag(start->args, KEY_PACKAGE))
        return source_may_bind(lines, error->missing);
    if (start == error->import->module)
        return false;
    /* `from . import optional` in a try block looks for a submodule. */
    bool is_optional = error->outcome == OUTCOME_CAUGHT && !error->broken;
    return is_optional && lines ? source_mentions(lines, error->missing)
                                : source_may_bind(lines, error->missing);
}

static void add_rename_warning(struct doctor *doctor, struct finding *finding,
                               const struct import_error *error)
{
    if (error->message && strstr(error->message, "consider renaming"))
        EXTEND(doctor, finding->message, "Renaming the file, as Python suggests, will not help.");
}

static bool explain_unbound_name(struct doctor *doctor, const struct import_error *error)
{
    const struct span *import = error->import, *start = module_running(import, error->name);
    bool via_main = import->module && strcmp(error->name, "__main__") == 0;
    if (!start && !via_main && !arg_flag(import->args, KEY_PARTIAL))
        return false;
    if (start && !is_yet_to_bind(doctor, error, start))
        return false;

    struct finding *finding = error_report(doctor, error, FINDING_CIRCULAR, error->name);
    const char *importer = arg_text_or(import->args, KEY_IMPORTER, "A module");
    if (start || via_main)
        finding->message = FORMAT(
            doctor,
            "%s needs %s from %s, which is still being imported and has not got that far: %s.",
            importer, error->missing, error->name, cycle_text(doctor, start, import->module));
    else
        finding->message = FORMAT(doctor,
                                  "%s needs %s from %s, which another thread is still importing. "
                                  "Each thread waits for a module of the other.",
                                  importer, error->missing, error->name);
    add_rename_warning(doctor, finding, error);
    if (start || via_main)
        suggest_for_cycle(doctor, finding, error, start, error->missing);
    else
        finding->fix = "Break the cycle, or import both modules before the threads start.";
    return true;
}

/* Submodules import their own running packages all the time. */
static const struct span *cycle_closed_by(const struct span *import)
{
    if (import->category != CATEGORY_IMPORT || !import->module ||
        name_is_within(import->module->name, import->name))
        return NULL;
    return module_running(import, import->name);
}

/* Where no message names what was lacking. */
static bool explain_likely_cycle(struct doctor *doctor, const struct import_error *error,
                                 bool only_star)
{
    const struct span *module = error->raised, *start = NULL, *closing = NULL;
    for (const struct span *span = module->first_child; span;
         span = span_next_within(module, span, span->category != CATEGORY_IMPORT))
        if (span->module == module && cycle_closed_by(span) &&
            (!only_star || string_list_has(arg_list(span->args, KEY_FROMLIST), "*")))
            start = cycle_closed_by(closing = span);
    if (!start)
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_CIRCULAR, start->name);
    add_import(doctor, finding, closing, "still being imported");
    finding->site = closing;
    finding->message = FORMAT(doctor,
                              "%s failed after importing %s, which had not finished: %s. It "
                              "probably needed a name that was not there yet.",
                              module->name, start->name, cycle_text(doctor, start, module));
    finding->fix = FORMAT(doctor,
                          "Import %s in the function that uses it, or move what both need into a "
                          "module that imports neither.",
                          start->name);
    return true;
}

static bool explain_attribute(struct doctor *doctor, const struct import_error *error)
{
    const char *owner = text_quoted(doctor->arena, error->message, " of module '");
    const char *name =
        text_quoted(doctor->arena, error->message, owner ? "submodule '" : "attribute '");
    owner = owner ? owner : text_quoted(doctor->arena, error->message, "module '");
    if (!owner || !name)
        return false;
    const struct span *submodule =
        module_running(error->raised, name_join(doctor->arena, owner, name));
    const struct span *start = submodule ? submodule : module_running(error->raised, owner);
    if (!start ||
        (!submodule && (start == error->raised ||
                        !source_may_bind(source_lines(doctor, start, origin_of(start)), name))))
        return false;

    struct finding *finding = error_report(doctor, error, FINDING_CIRCULAR, start->name);
    finding->message =
        FORMAT(doctor, "%s uses %s.%s while %s is still being imported: %s.", error->name, owner,
               name, start->name, cycle_text(doctor, start, error->raised));
    add_rename_warning(doctor, finding, error);
    const struct span *module = error->raised;
    for (const struct span *span = module->first_child; span;
         span = span_next_within(module, span, span->category != CATEGORY_IMPORT))
        if (span->category == CATEGORY_IMPORT && span->name == start->name)
            finding->site = span;
    if (finding->site && finding->site->module == module)
        add_import(doctor, finding, finding->site, "closes the cycle");
    if (submodule)
        finding->fix = FORMAT(doctor,
                              "%s gets the attribute %s only once that import ends. Write `from %s "
                              "import %s`, which works before then, and use that name.",
                              owner, name, owner, name);
    else
        suggest_for_cycle(doctor, finding, error, start, name);
    return true;
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    if (error->missing)
        return explain_unbound_name(doctor, error);
    if (!error->raised)
        return false;
    if (error_is(error, "NameError"))
        return explain_likely_cycle(doctor, error, true);
    if (error->message)
        return error_is(error, "AttributeError") && explain_attribute(doctor, error);
    bool has_messages = arg_is(process_of(error->root)->header, KEY_RECORDER, RECORDER_HOOK);
    return !has_messages &&
           (!error->type || error_is(error, "AttributeError") || error_is(error, "ImportError")) &&
           explain_likely_cycle(doctor, error, false);
}

static void check_benign_cycles(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->import_count; i++) {
        const struct span *import = doctor->imports[i];
        const struct span *start =
            arg_flag(import->args, KEY_PARTIAL) ? cycle_closed_by(import) : NULL;
        if (!start || module_state_of(start) != MODULE_LOADED ||
            module_state_of(import->module) != MODULE_LOADED ||
            arg_list(import->args, KEY_MISSING)->count ||
            !doctor_is_new(doctor, FINDING_CIRCULAR,
                           FORMAT(doctor, "%s %s", import->module->name, start->name)))
            continue;
        struct finding *finding =
            doctor_report(doctor, FINDING_CIRCULAR, SEVERITY_BENIGN, start->name, import);
        finding->message =
            FORMAT(doctor, "%s imports %s, which is still being imported: %s. Nothing failed.",
                   import->module->name, start->name, cycle_text(doctor, start, import->module));
        add_chain(doctor, finding, import);
    }
}

const struct diagnosis circular_diagnosis = {.explain = explain, .check = check_benign_cycles};

/* Cycles: the ones that fail, and the ones that only see a module half built. */
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/source.h"

const struct span *module_running(const struct span *span, const char *name)
{
    const struct span *module = span->category == CATEGORY_MODULE ? span : span->module;
    while (module && strcmp(module->name, name) != 0)
        module = module->module;
    return module;
}

/* "hen -> egg -> hen". `start` is NULL for __main__. */
static const char *ring_from(struct doctor *doctor, const struct span *start,
                             const struct span *inner)
{
    enum {
        MOST_NAMES = 8
    };
    const char *name = start ? start->name : "__main__", *ring = name;
    for (size_t count = 0; inner != start && count <= MOST_NAMES; inner = inner->module)
        ring = SAY(doctor, "%s -> %s", count++ < MOST_NAMES ? inner->name : "...", ring);
    return SAY(doctor, "%s -> %s", name, ring);
}

/* Python blames a cycle for any name that a running module lacks, even a misspelt one. */
static bool is_yet_to_bind(struct doctor *doctor, const struct fault *fault,
                           const struct span *start)
{
    const struct string_list *lines =
        source_lines(doctor, start, arg_text(start->args, KEY_ORIGIN));
    if (!arg_flag(start->args, KEY_PACKAGE))
        return source_may_bind(lines, fault->missing);
    if (start == fault->import->module)
        return false;
    /* `from . import optional` in a try block looks for a submodule. */
    bool is_probe = fault->fate == FATE_CAUGHT && !fault->broken;
    return is_probe && lines ? source_mentions(lines, fault->missing)
                             : source_may_bind(lines, fault->missing);
}

static void correct_python(struct doctor *doctor, struct finding *finding,
                           const struct fault *fault)
{
    if (fault->message && strstr(fault->message, "consider renaming"))
        finding->message = SAY(doctor, "%s Renaming the file, as Python suggests, will not help.",
                               finding->message);
}

static bool explain_unbound_name(struct doctor *doctor, const struct fault *fault)
{
    const struct span *import = fault->import, *start = module_running(import, fault->name);
    bool via_main = import->module && strcmp(fault->name, "__main__") == 0;
    if (!start && !via_main && !arg_flag(import->args, KEY_PARTIAL))
        return false;
    if (start && !is_yet_to_bind(doctor, fault, start))
        return false;

    struct finding *finding = fault_report(doctor, fault, FINDING_CIRCULAR, fault->name);
    const char *importer = arg_text_or(import->args, KEY_IMPORTER, "A module");
    if (start || via_main)
        finding->message =
            SAY(doctor,
                "%s needs %s from %s, which is still being imported and has not got that far: %s.",
                importer, fault->missing, fault->name, ring_from(doctor, start, import->module));
    else
        finding->message = SAY(doctor,
                               "%s needs %s from %s, which another thread is still importing. "
                               "Each thread waits for a module of the other.",
                               importer, fault->missing, fault->name);
    correct_python(doctor, finding, fault);
    if (start || via_main)
        remedy_cycle(doctor, finding, fault, start, fault->missing);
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
static bool explain_likely_cycle(struct doctor *doctor, const struct fault *fault, bool only_star)
{
    const struct span *module = fault->raised, *start = NULL, *closing = NULL;
    for (const struct span *span = module->first_child; span;
         span = span_next_within(module, span, span->category != CATEGORY_IMPORT))
        if (span->module == module && cycle_closed_by(span) &&
            (!only_star || string_list_has(arg_list(span->args, KEY_FROMLIST), "*")))
            start = cycle_closed_by(closing = span);
    if (!start)
        return false;
    struct finding *finding = fault_report(doctor, fault, FINDING_CIRCULAR, start->name);
    cite_import(doctor, finding, closing, "still being imported");
    finding->site = closing;
    finding->message = SAY(doctor,
                           "%s failed after importing %s, which had not finished: %s. It "
                           "probably needed a name that was not there yet.",
                           module->name, start->name, ring_from(doctor, start, module));
    finding->fix = SAY(doctor,
                       "Import %s in the function that uses it, or move what both need into a "
                       "module that imports neither.",
                       start->name);
    return true;
}

static bool explain_attribute(struct doctor *doctor, const struct fault *fault)
{
    const char *owner = text_quoted(doctor->arena, fault->message, " of module '");
    const char *name =
        text_quoted(doctor->arena, fault->message, owner ? "submodule '" : "attribute '");
    owner = owner ? owner : text_quoted(doctor->arena, fault->message, "module '");
    if (!owner || !name)
        return false;
    const struct span *submodule =
        module_running(fault->raised, name_join(doctor->arena, owner, name));
    const struct span *start = submodule ? submodule : module_running(fault->raised, owner);
    if (!start ||
        (!submodule &&
         (start == fault->raised ||
          !source_may_bind(source_lines(doctor, start, arg_text(start->args, KEY_ORIGIN)), name))))
        return false;

    struct finding *finding = fault_report(doctor, fault, FINDING_CIRCULAR, start->name);
    finding->message =
        SAY(doctor, "%s uses %s.%s while %s is still being imported: %s.", fault->name, owner, name,
            start->name, ring_from(doctor, start, fault->raised));
    correct_python(doctor, finding, fault);
    const struct span *module = fault->raised;
    for (const struct span *span = module->first_child; span;
         span = span_next_within(module, span, span->category != CATEGORY_IMPORT))
        if (span->category == CATEGORY_IMPORT && span->name == start->name)
            finding->site = span;
    if (finding->site && finding->site->module == module)
        cite_import(doctor, finding, finding->site, "closes the cycle");
    if (submodule)
        finding->fix = SAY(doctor,
                           "%s gets the attribute %s only once that import ends. Write `from %s "
                           "import %s`, which works before then, and use that name.",
                           owner, name, owner, name);
    else
        remedy_cycle(doctor, finding, fault, start, name);
    return true;
}

bool explain_circular(struct doctor *doctor, const struct fault *fault)
{
    if (fault->missing)
        return explain_unbound_name(doctor, fault);
    if (!fault->raised)
        return false;
    if (fault_is(fault, "NameError"))
        return explain_likely_cycle(doctor, fault, true);
    if (fault->message)
        return fault_is(fault, "AttributeError") && explain_attribute(doctor, fault);
    bool has_messages = arg_is(process_of(fault->root)->header, KEY_RECORDER, "hook");
    return !has_messages &&
           (!fault->error || fault_is(fault, "AttributeError") || fault_is(fault, "ImportError")) &&
           explain_likely_cycle(doctor, fault, false);
}

void check_benign_cycles(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->import_count; i++) {
        const struct span *import = doctor->imports[i];
        const struct span *start =
            arg_flag(import->args, KEY_PARTIAL) ? cycle_closed_by(import) : NULL;
        if (!start || module_state_of(start) != MODULE_LOADED ||
            module_state_of(import->module) != MODULE_LOADED ||
            arg_list(import->args, KEY_MISSING)->count ||
            !doctor_is_new(doctor, FINDING_CIRCULAR,
                           SAY(doctor, "%s %s", import->module->name, start->name)))
            continue;
        struct finding *finding =
            doctor_report(doctor, FINDING_CIRCULAR, SEVERITY_BENIGN, start->name, import);
        finding->message =
            SAY(doctor, "%s imports %s, which is still being imported: %s. Nothing failed.",
                import->module->name, start->name, ring_from(doctor, start, import->module));
        cite_chain(doctor, finding, import);
    }
}

/* Modules that no finder supplied. */
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/places.h"

enum {
    MOST_PLACES_CITED = 12
};

/* The `module` span of the search that came up empty, or the `finder` of -m; or NULL. */
static const struct span *search_of(const struct fault *fault)
{
    if (fault->root->category == CATEGORY_FINDER)
        return fault->root;
    const struct span *last = NULL;
    for (const struct span *span = fault->root->first_child; span; span = span->next_sibling)
        if (span->category == CATEGORY_MODULE)
            last = span;
    return last && module_state_of(last) == MODULE_NOT_FOUND ? last : NULL;
}

static const char *remark_on(struct doctor *doctor, const struct span *finder)
{
    const char *entry = arg_text_or(finder->args, KEY_ENTRY, "");
    if (strcmp(finder->name, "None") != 0)
        return "";
    if (*entry == '~')
        return "  (no such folder: Python does not expand ~)";
    if (strcmp(name_tail(entry), "py") == 0)
        return "  (not a folder)";
    if (*entry != '/')
        return SAY(doctor, "  (no such folder in %s)", absolute_at(doctor, finder, "."));
    return "  (not there)";
}

static bool is_standard_finder(const char *name)
{
    return strcmp(name, "BuiltinImporter") == 0 || strcmp(name, "FrozenImporter") == 0 ||
           strcmp(name, "PathFinder") == 0;
}

static void cite_places(struct doctor *doctor, struct finding *finding, const struct span *search)
{
    size_t count = 0;
    for (const struct span *span = search; span;
         span =
             span_next_within(search, span, span == search || span->category == CATEGORY_FINDER)) {
        const char *entry = arg_text_or(span->args, KEY_ENTRY, "");
        if (arg_is(span->args, KEY_ROLE, "entry") && count++ < MOST_PLACES_CITED)
            cite_file(doctor, finding, NULL, 0,
                      SAY(doctor, "searched %s%s", *entry ? entry : absolute_at(doctor, span, "."),
                          remark_on(doctor, span)));
        else if (arg_is(span->args, KEY_ROLE, "meta") && !is_standard_finder(span->name))
            cite_file(doctor, finding, NULL, 0,
                      SAY(doctor, "%s %s",
                          is_skipped_finder(span) ? "skipped the legacy finder" : "asked",
                          span->name));
    }
    if (count > MOST_PLACES_CITED)
        cite_file(doctor, finding, NULL, 0,
                  SAY(doctor, "... and %zu more", count - MOST_PLACES_CITED));
}

/* For a recorder that does not see the entries being tried. */
static void cite_search_path(struct doctor *doctor, struct finding *finding,
                             const struct span *span)
{
    const struct search_path *path = search_path_at(doctor, span);
    for (size_t i = 0; i < path->count && i < MOST_PLACES_CITED; i++)
        cite_file(doctor, finding, NULL, 0,
                  SAY(doctor, "sys.path[%zu] is %s", i, path->entries[i].folder));
}

static void report_blocked(struct doctor *doctor, const struct fault *fault, const char *name)
{
    struct finding *finding = fault_report_absence(doctor, fault, name);
    finding->message = SAY(
        doctor, "%s cannot be imported, because sys.modules['%s'] was set to None.", name, name);
    finding->fix = "Delete that entry, or the code that sets it.";
}

struct finding *fault_report_absence(struct doctor *doctor, const struct fault *fault,
                                     const char *module)
{
    struct finding *finding = fault_report(doctor, fault, FINDING_NOT_FOUND, module);
    if (fault->fate == FATE_CAUGHT && !fault->broken)
        finding->severity = SEVERITY_BENIGN;
    return finding;
}

bool explain_absent(struct doctor *doctor, const struct fault *fault)
{
    if (fault->raised || fault->missing ||
        (fault->error && !fault_is(fault, "ModuleNotFoundError")))
        return false;
    const struct span *search = search_of(fault);
    const char *name = search && search != fault->root
                           ? search->name
                           : arg_text_or(fault->root->args, KEY_ERROR_NAME, fault->name);
    if (!search && !fault->error && !strchr(name, '.'))
        return false;
    if (fault->message && strstr(fault->message, "None in sys.modules")) {
        report_blocked(doctor, fault, name);
        return true;
    }
    if (explain_implicit_relative(doctor, fault))
        return true;

    struct finding *finding = fault_report_absence(doctor, fault, name);
    const char *parent = name_parent(doctor->arena, name);
    finding->message =
        *parent ? SAY(doctor, "The package %s has no module %s.", parent, name_tail(name))
                : SAY(doctor, "No module named %s was found.", name);
    size_t before = finding->evidence.count;
    if (search)
        cite_places(doctor, finding, search);
    if (finding->evidence.count == before && !*parent)
        cite_search_path(doctor, finding, fault->root);
    if (search)
        blame_skipped_finders(doctor, fault, search, finding->severity);
    if (finding->severity == SEVERITY_BENIGN)
        return true;
    remedy_absence(doctor, finding, fault, name);
    recast_if_swallowed(doctor, finding, fault, true);
    return true;
}

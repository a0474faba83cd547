/* Modules that no finder supplied. */
#include "analysis/doctor/installed/distributions.h"
#include "analysis/doctor/installed/installed.h"
#include "analysis/doctor/structure/structure.h"

enum {
    MOST_ENTRIES_LISTED = 12
};

/* The `module` span of the search that came up empty, or the `finder` of -m; or NULL. */
static const struct span *search_of(const struct import_error *error)
{
    if (error->root->category == CATEGORY_FINDER)
        return error->root;
    const struct span *last = NULL;
    for (const struct span *span = error->root->first_child; span; span = span->next_sibling)
        if (span->category == CATEGORY_MODULE)
            last = span;
    return last && module_state_of(last) == MODULE_NOT_FOUND ? last : NULL;
}

static const char *why_unsearchable(struct doctor *doctor, const struct span *finder)
{
    const char *entry = arg_text_or(finder->args, KEY_ENTRY, "");
    if (strcmp(finder->name, "None") != 0)
        return "";
    if (*entry == '~')
        return "  (no such folder: Python does not expand ~)";
    if (strcmp(name_tail(entry), "py") == 0)
        return "  (not a folder)";
    if (*entry != '/')
        return FORMAT(doctor, "  (no such folder in %s)", absolute_at(doctor, finder, "."));
    return "  (not there)";
}

static void add_searched_entries(struct doctor *doctor, struct finding *finding,
                                 const struct span *search)
{
    size_t count = 0;
    for (const struct span *span = search; span;
         span =
             span_next_within(search, span, span == search || span->category == CATEGORY_FINDER)) {
        const char *entry = arg_text_or(span->args, KEY_ENTRY, "");
        if (arg_is(span->args, KEY_ROLE, ROLE_ENTRY) && count++ < MOST_ENTRIES_LISTED)
            ADD_EVIDENCE(doctor, finding, "searched %s%s",
                         *entry ? entry : absolute_at(doctor, span, "."),
                         why_unsearchable(doctor, span));
        else if (arg_is(span->args, KEY_ROLE, ROLE_META) &&
                 !TEXT_IS_ONE_OF(span->name, "BuiltinImporter", "FrozenImporter", "PathFinder"))
            ADD_EVIDENCE(doctor, finding, "%s %s",
                         is_skipped_finder(span) ? "skipped the legacy finder" : "asked",
                         span->name);
    }
    if (count > MOST_ENTRIES_LISTED)
        ADD_EVIDENCE(doctor, finding, "... and %zu more", count - MOST_ENTRIES_LISTED);
}

/* For a recorder that does not see the entries being tried. */
static void add_search_path(struct doctor *doctor, struct finding *finding, const struct span *span)
{
    const struct search_path *path = search_path_at(doctor, span);
    for (size_t i = 0; i < path->count && i < MOST_ENTRIES_LISTED; i++)
        ADD_EVIDENCE(doctor, finding, "sys.path[%zu] is %s", i, path->entries[i].folder);
}

/* Python drops these without a word. Nothing shows which modules they held. */
static void add_dead_pth_files(struct doctor *doctor, struct finding *finding)
{
    const struct distributions *all = distributions_at(doctor, finding->span);
    for (size_t i = 0; i < all->count; i++) {
        const struct distribution *owner = &all->items[i];
        for (size_t k = 0; k < owner->file_count; k++) {
            if (strcmp(name_tail(owner->files[k].path), "pth") != 0)
                continue;
            const char *file = path_from(doctor->arena, owner->root, owner->files[k].path);
            const struct string_list *lines =
                doctor->file_system->read(doctor->file_system, QUERY_LINES, file);
            struct file_head head;
            if (!lines || !lines->count || *lines->items[0] != '/' ||
                names_in(doctor, lines->items[0]) ||
                doctor->file_system->head(lines->items[0], &head))
                continue;
            add_evidence_at(
                doctor, finding, file, 0,
                FORMAT(doctor, "points to %s, which no longer exists", lines->items[0]));
            EXTEND(doctor, finding->fix,
                   "If it is part of %s, that editable install has moved: install it again from "
                   "where it is now.",
                   owner->title);
        }
    }
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    if (error->raised || error->missing || (error->type && !error_is(error, "ModuleNotFoundError")))
        return false;
    const struct span *search = search_of(error);
    const char *name = search && search != error->root
                           ? search->name
                           : arg_text_or(error->root->args, KEY_ERROR_NAME, error->name);
    if (!search && !error->type && !strchr(name, '.'))
        return false;
    if (error->message && strstr(error->message, "None in sys.modules")) {
        struct finding *finding = error_report_missing(doctor, error, FINDING_NOT_FOUND, name);
        finding->message =
            FORMAT(doctor, "%s cannot be imported, because sys.modules['%s'] was set to None.",
                   name, name);
        finding->fix = "Delete that entry, or the code that sets it.";
        return true;
    }
    if (explain_implicit_relative(doctor, error))
        return true;

    struct finding *finding = error_report_missing(doctor, error, FINDING_NOT_FOUND, name);
    const char *parent = name_parent(doctor->arena, name);
    finding->message =
        *parent ? FORMAT(doctor, "The package %s has no module %s.", parent, name_tail(name))
                : FORMAT(doctor, "No module named %s was found.", name);
    size_t before = finding->evidence.count;
    if (search)
        add_searched_entries(doctor, finding, search);
    if (finding->evidence.count == before && !*parent)
        add_search_path(doctor, finding, error->root);
    if (search)
        blame_skipped_finders(doctor, error, search, finding->severity);
    if (finding->severity == SEVERITY_BENIGN)
        return true;
    suggest_for_missing_module(doctor, finding, error, name);
    if (!*parent && finding->fatal)
        add_dead_pth_files(doctor, finding);
    mark_if_swallowed(doctor, finding, error, true);
    return true;
}

const struct diagnosis not_found_diagnosis = {.explain = explain};

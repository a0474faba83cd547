/* Two distributions that install the same file, so that the later one overwrote the other's. */
#include "analysis/doctor/installed/distributions.h"

struct overlap {
    const char *file;
    const struct distribution *first, *second;
};

/* Namespace packages of the old kind share an __init__.py, with the same contents. */
static bool find_overlap(struct doctor *doctor, const struct span *module, struct overlap *overlap)
{
    *overlap =
        (struct overlap){.file = module ? absolute_at(doctor, module, origin_of(module)) : NULL};
    const struct distributions *all = overlap->file ? distributions_at(doctor, module) : NULL;
    const struct installed_file *first_entry = NULL;
    for (size_t i = 0; all && i < all->count && !overlap->second; i++) {
        const struct installed_file *entry = record_entry(&all->items[i], overlap->file);
        if (entry && !first_entry) {
            first_entry = entry;
            overlap->first = &all->items[i];
        } else if (entry && (!*entry->hash || strcmp(entry->hash, first_entry->hash) != 0)) {
            overlap->second = &all->items[i];
        }
    }
    const struct string_list *lines =
        overlap->second ? source_lines(doctor, module, overlap->file) : NULL;
    return overlap->second && !(lines && (source_mentions(lines, "extend_path") ||
                                          source_mentions(lines, "declare_namespace")));
}

/* The one whose copy is on disk, if the sizes tell. */
static const struct distribution *winner_of(struct doctor *doctor, const struct overlap *overlap)
{
    struct file_head head;
    if (!doctor->file_system->head(overlap->file, &head))
        return NULL;
    bool first = record_entry(overlap->first, overlap->file)->size == head.size,
         second = record_entry(overlap->second, overlap->file)->size == head.size;
    return first == second ? NULL : first ? overlap->first : overlap->second;
}

static void describe(struct doctor *doctor, struct finding *finding, const struct overlap *overlap)
{
    const struct distribution *first = overlap->first, *second = overlap->second,
                              *winner = winner_of(doctor, overlap);
    finding->message =
        FORMAT(doctor, "%s and %s both install %s, so the package is a mixture of the two.",
               first->title, second->title, short_path(finding->span, overlap->file));
    if (winner)
        EXTEND(doctor, finding->message, "That file is the one from %s.", winner->title);
    add_evidence_at(doctor, finding, FORMAT(doctor, "%s/RECORD", first->info), 0, "lists it");
    add_evidence_at(doctor, finding, FORMAT(doctor, "%s/RECORD", second->info), 0, "lists it too");
    if (is_same_project(first->name, second->name)) {
        finding->fix = FORMAT(doctor,
                              "One version was put on top of the other. Delete the files of both "
                              "from %s, and install the one that you want.",
                              first->root);
        return;
    }
    finding->fix = "Uninstall both, and then install the one that you want. Uninstalling only one "
                   "would take the shared files with it.";
    finding->command =
        command_uninstall(doctor, finding->span, first,
                          FORMAT(doctor, "%s %s", words_shell_quoted(doctor->arena, first->name),
                                 words_shell_quoted(doctor->arena, second->name)));
}

/* A package comes before a module of its name, though they share no file. */
static struct finding *explain_hidden_module(struct doctor *doctor, const struct absence *absence)
{
    const struct distribution *first = distribution_of_module(doctor, absence->holder);
    const char *file = first ? FORMAT(doctor, "%s/%s.py", first->root, absence->parent) : NULL;
    const struct distribution *second = distribution_of(doctor, absence->span, file);
    if (!first || !second || second == first || !arg_flag(absence->holder->args, KEY_PACKAGE) ||
        !source_binding_line(doctor, source_lines(doctor, absence->span, file), absence->tail, 0))
        return NULL;
    struct finding *finding = absence_report(doctor, absence, FINDING_OVERLAP, absence->parent);
    finding->message =
        FORMAT(doctor, "The package %s, from %s, hides %s.py, from %s, which has %s.",
               absence->parent, first->title, absence->parent, second->title, absence->tail);
    finding->fix = FORMAT(doctor, "Uninstall %s: one environment cannot use both.", first->name);
    finding->command = command_uninstall(doctor, absence->span, first,
                                         words_shell_quoted(doctor->arena, first->name));
    return finding;
}

static struct finding *explain_absence(struct doctor *doctor, const struct absence *absence)
{
    struct overlap overlap;
    const struct span *top = find_module_span(doctor, process_of(absence->span),
                                              name_head(doctor->arena, absence->parent));
    if (!find_overlap(doctor, absence->holder, &overlap) && !find_overlap(doctor, top, &overlap))
        return explain_hidden_module(doctor, absence);
    struct finding *finding =
        absence_report(doctor, absence, FINDING_OVERLAP, name_head(doctor->arena, absence->parent));
    describe(doctor, finding, &overlap);
    return finding;
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    struct overlap overlap;
    /* An ImportError that a module raises is about something else that it needs. */
    if (!error->raised || error->outcome == OUTCOME_CAUGHT || error_is(error, "ImportError") ||
        !find_overlap(doctor, error->raised, &overlap))
        return false;
    describe(doctor,
             error_report(doctor, error, FINDING_OVERLAP, name_head(doctor->arena, error->name)),
             &overlap);
    return true;
}

/* A mixed package may import, and fail only when it is called. The trace cannot prove the link. */
static void check(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->module_count; i++) {
        const struct span *module = doctor->modules[i];
        const struct args *uncaught = process_of(module)->uncaught;
        const char *file = arg_text(uncaught, KEY_ERROR_PATH);
        if (!file || strchr(module->name, '.') || origin_owner(module) != OWNER_INSTALLED)
            continue;
        const struct string_list *lines = source_lines(doctor, module, file);
        struct overlap overlap;
        if (!(strstr(file, FORMAT(doctor, "-packages/%s/", module->name)) ||
              (lines && source_imports(doctor, lines, module->name))) ||
            has_fatal_finding(doctor, process_of(module)) ||
            !doctor_is_new(doctor, FINDING_OVERLAP, module->name) ||
            !find_overlap(doctor, module, &overlap))
            continue;
        struct finding *finding =
            doctor_report(doctor, FINDING_OVERLAP, SEVERITY_WARNING, module->name, module);
        add_chain(doctor, finding, module);
        describe(doctor, finding, &overlap);
        EXTEND(doctor, finding->message, "That may be why the program died of %s.",
               arg_text_or(uncaught, KEY_ERROR, "an exception"));
    }
}

const struct diagnosis overlap_diagnosis = {
    .explain = explain, .explain_absence = explain_absence, .check = check};

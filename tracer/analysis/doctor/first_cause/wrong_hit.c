/* An import that sys.modules answers with one file, after sys.path was changed to give another. */
#include "analysis/doctor/diagnosis.h"

/* The file that a search would now find, in a folder that was added since `module` ran; or NULL. */
static const char *file_meant(struct doctor *doctor, const struct span *import,
                              const struct span *module)
{
    const struct search_path *now = search_path_at(doctor, import),
                             *then = search_path_at(doctor, module);
    const char *origin = origin_of(module);
    for (size_t i = 0; now != then && then->count && i < now->count; i++) {
        const char *folder = now->entries[i].folder;
        const char *file = names_starting(now->entries[i].names, module->name)
                               ? module_file_in(doctor, folder, module->name)
                               : NULL;
        if (!file || names_in(doctor, file))
            continue;
        /* A neighbour of the module that it got means that one. */
        const char *importer = absolute_at(doctor, import, file_of(import));
        bool is_neighbour = importer && !path_below(folder, importer) &&
                            !arg_is(import->args, KEY_IMPORTER, "__main__") &&
                            path_below(module_root(doctor, module), importer);
        return search_path_index(then, folder) == then->count && !is_neighbour &&
                       owner_of(process_of(import), NULL, file) == OWNER_USER &&
                       strcmp(canonical_path(doctor, import, file),
                              canonical_path(doctor, module, origin)) != 0
                   ? file
                   : NULL;
    }
    return NULL;
}

static struct finding *report(struct doctor *doctor, const struct span *import,
                              const struct span *module, const char *meant)
{
    struct finding *finding =
        doctor_report(doctor, FINDING_WRONG_HIT, SEVERITY_WARNING, module->name, import);
    finding->message =
        FORMAT(doctor,
               "sys.path now leads to %s, but the import got %s, which sys.modules "
               "already had under the name %s.",
               short_path(import, meant), short_path(import, origin_of(module)), module->name);
    if (arg_is(import->args, KEY_IMPORTER, "_pytest.pathlib") &&
        evidence_of(doctor->evidence, process_of(import))->command_status) {
        finding->severity = SEVERITY_ERROR;
        EXTEND(doctor, finding->message, "pytest refuses that as an import file mismatch.");
    }
    if (import_of(module))
        add_import(doctor, finding, import_of(module), "loads the first");
    add_import(doctor, finding, import, "gets the same module");
    finding->fix =
        origin_owner(module) == OWNER_USER
            ? "Rename one of them. Or make their folders packages, with an __init__.py in each, "
              "and import them by their whole names."
            : "Change sys.path before the first import, or rename your module.";
    return finding;
}

static struct lookup_key hit_key(const struct span *module)
{
    return (struct lookup_key){.first = FINDING_WRONG_HIT, .third = (uintptr_t)module};
}

static void scan(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->import_count; i++) {
        const struct span *import = doctor->imports[i];
        if (process_of(import)->path_count < 2 || import_is_relative(import) ||
            (site_owner(import) != OWNER_USER &&
             !arg_is(import->args, KEY_VIA, via_names[VIA_IMPORT_MODULE])))
            continue;
        const struct span *module =
            find_module_span(doctor, process_of(import), name_head(doctor->arena, import->name));
        const char *origin = origin_of(module);
        if (!origin || *origin == '<' || !strchr(origin, '/') ||
            module->end_ns > import->start_ns || span_is_registered(module) ||
            origin_owner(module) == OWNER_STDLIB ||
            lookup_get(&doctor->reported, hit_key(module)) ||
            profile_module(doctor->profile, module->name)->runs >
                (doctor->profile->groups.count ?: 1))
            continue;
        const char *meant = file_meant(doctor, import, module);
        if (meant)
            lookup_put(&doctor->reported, hit_key(module), report(doctor, import, module, meant));
    }
}

/* The program itself put something in sys.modules, so no search was made. */
static struct finding *explain_planted(struct doctor *doctor, const struct absence *absence,
                                       const struct span *module)
{
    const char *top = name_head(doctor->arena, absence->parent);
    const struct args *header = process_of(absence->span)->header;
    bool was_searched =
        module && !span_is_registered(module) && (import_of(module) || !origin_of(module));
    if (!*top || was_searched || (absence->error && !absence->error->import) ||
        !arg_is(header, KEY_RECORDER, RECORDER_HOOK) ||
        string_list_has(arg_list(header, KEY_PRELOADED), top))
        return NULL;
    const struct search_path *path = search_path_at(doctor, absence->span);
    size_t i = 0;
    while (i < path->count && !module_file_in(doctor, path->entries[i].folder, top))
        i++;
    const char *file =
        i < path->count ? absence_met_in(doctor, absence, path->entries[i].folder) : NULL;
    if (!file ||
        (origin_of(module) && strcmp(module_root(doctor, module), path->entries[i].folder) == 0 &&
         strstr(origin_of(module), top)))
        return NULL;
    struct finding *finding = absence_report(doctor, absence, FINDING_WRONG_HIT, top);
    finding->message =
        FORMAT(doctor, "%s would supply %s, but sys.modules already had %s under the name %s.",
               short_path(absence->span, file), absence->whole,
               origin_of(module) ? short_path(module, origin_of(module))
                                 : "something that no import loaded",
               top);
    const char *setter = module ? arg_text(module->args, KEY_REGISTERED_BY) : NULL;
    if (setter)
        EXTEND(doctor, finding->message, "It appeared while %s was running.", setter);
    finding->fix = FORMAT(doctor,
                          "Find the code that sets sys.modules['%s'], such as a mock or a loader "
                          "of plugins. Have it use another name, or remove its entry when done.",
                          top);
    return finding;
}

static struct finding *explain(struct doctor *doctor, const struct absence *absence)
{
    const struct process *process = process_of(absence->span);
    const struct span *module =
        find_module_span(doctor, process, name_head(doctor->arena, absence->parent));
    struct finding *finding = module ? lookup_get(&doctor->reported, hit_key(module)) : NULL;
    if (finding && absence->error)
        error_blame(doctor, absence->error, finding);
    else if (finding &&
             finding_escalate(finding, SEVERITY_ERROR, absence->exception == process->uncaught))
        absence_add_exception(doctor, finding, absence);
    return finding ? finding : explain_planted(doctor, absence, module);
}

const struct diagnosis wrong_hit_diagnosis = {.scan = scan, .explain_absence = explain};

/* One file that runs under two names, and so has two copies of its classes and its state. */
#include "analysis/doctor/installed/installed.h"

static struct finding *report(struct doctor *doctor, const struct span *module, const char *file,
                              const char *first_name)
{
    enum severity severity =
        origin_owner(module) == OWNER_USER ? SEVERITY_WARNING : SEVERITY_BENIGN;
    struct finding *finding =
        doctor_report(doctor, FINDING_LOADED_TWICE, severity, module->name, module);
    finding->message =
        FORMAT(doctor,
               "%s runs twice: as %s and as %s. Each copy has its own globals and classes, so "
               "state is not shared and isinstance and except do not match.",
               short_path(module, file), first_name, module->name);
    finding->cost_ns = span_duration(module);
    return finding;
}

static void report_main(struct doctor *doctor, const struct span *module, const char *file)
{
    if (shadow_of(doctor, module, module->name) ||
        !doctor_is_new(doctor, FINDING_LOADED_TWICE, file))
        return;
    struct finding *finding = report(doctor, module, file, "__main__");
    add_chain(doctor, finding, module);
    finding->fix =
        FORMAT(doctor,
               "Move what is imported from it into a module of its own, or start the program "
               "from a small script that only imports %s and calls it.",
               module->name);
}

/* Offers the statements that spell `unwanted` the other name. */
static void suggest_one_name(struct doctor *doctor, struct finding *finding, const char *unwanted,
                             const char *wanted)
{
    for (size_t i = 0; i < doctor->profile->statement_count; i++) {
        const struct statement *statement = doctor->profile->statements[i];
        if (statement->owner == OWNER_USER && name_is_within(statement->target, unwanted) &&
            !arg_number(statement->span->args, KEY_LEVEL))
            suggest_import(doctor, finding, statement->span,
                           FORMAT(doctor, "%s%s", wanted, statement->target + strlen(unwanted)));
    }
}

static void report_pair(struct doctor *doctor, const struct span *first, const struct span *second,
                        const char *file)
{
    const struct span *shorter = strlen(first->name) < strlen(second->name) ? first : second;
    const struct span *longer = shorter == first ? second : first;
    size_t extra = strlen(longer->name) - strlen(shorter->name);
    bool nested = extra && longer->name[extra - 1] == '.' &&
                  strcmp(longer->name + extra, shorter->name) == 0 && import_of(first) &&
                  import_of(second);
    /* A package's submodules follow it under both names. */
    const char *short_top = nested ? name_head(doctor->arena, shorter->name) : shorter->name;
    const char *long_top = FORMAT(doctor, "%.*s", (int)(extra + strlen(short_top)), longer->name);
    if (!doctor_is_new(doctor, FINDING_LOADED_TWICE,
                       nested ? FORMAT(doctor, "%s %s", short_top, long_top) : file))
        return;

    struct finding *finding = report(doctor, second, file, first->name);
    const struct span *const runs[] = {first, second};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        if (import_of(runs[i]))
            add_import(doctor, finding, import_of(runs[i]),
                       FORMAT(doctor, "runs it as %s", runs[i]->name));
        else
            ADD_EVIDENCE(doctor, finding, "A loader is called directly to run it as %s.",
                         runs[i]->name);
    }
    if (!nested) {
        finding->fix = "Load it once, and import it by that name everywhere.";
        return;
    }
    const char *inner = module_root(doctor, shorter), *outer = module_root(doctor, longer);
    ADD_EVIDENCE(doctor, finding, "sys.path has both %s and %s", outer, inner);
    bool inner_is_package =
        folder_has(doctor, inner, "__init__.py") && strcmp(basename(inner), "src") != 0;
    finding->fix =
        FORMAT(doctor, "Call it %s everywhere.", inner_is_package ? long_top : short_top);
    if (finding->severity != SEVERITY_BENIGN && doctor_may_search(doctor, finding))
        suggest_one_name(doctor, finding, inner_is_package ? short_top : long_top,
                         inner_is_package ? long_top : short_top);
}

static void check(struct doctor *doctor)
{
    struct lookup by_file = {0};
    const struct process *process = NULL;
    const char *script = NULL, *run_module = NULL;
    for (size_t i = 0; i < doctor->module_count; i++) {
        const struct span *module = doctor->modules[i];
        const char *origin = arg_text_or(module->args, KEY_ORIGIN, "");
        if (strcmp(name_tail(origin), "py") != 0 || module->inherited ||
            TEXT_IS_ONE_OF(module->name, "__main__", "__mp_main__"))
            continue;
        if (process != process_of(module)) {
            process = process_of(module);
            script = canonical_path(doctor, module, main_file(doctor, module));
            run_module = invocation_of(doctor, process).module;
        }
        const char *file = canonical_path(doctor, module, origin);
        if (!file)
            continue;
        if ((script && strcmp(file, script) == 0) ||
            (run_module && strcmp(module->name, run_module) == 0 &&
             !arg_flag(module->args, KEY_PACKAGE))) {
            if (!span_interpreter(module))
                report_main(doctor, module, file);
            continue;
        }
        struct lookup_key key = {(uintptr_t)process, doctor_key(doctor, file),
                                 (uintptr_t)span_interpreter(module)};
        const struct span *first = lookup_get(&by_file, key);
        if (!first && module_state_of(module) != MODULE_RAISED)
            lookup_put(&by_file, key, (void *)module);
        else if (first && first->name != module->name)
            report_pair(doctor, first, module, file);
    }
    lookup_free(&by_file);
}

const struct diagnosis loaded_twice_diagnosis = {.check = check};

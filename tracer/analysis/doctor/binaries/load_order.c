/* A process loads one library of each name. An extension that brings a newer copy gets the one
 * that was there first. */
#include "analysis/doctor/binaries/binaries.h"

struct clash {
    const char *wanted; /* a symbol, or a version of symbols */
    enum path_query table;
    struct library own;       /* the copy that has it */
    const char *loaded;       /* the copy that does not, or NULL if that is not known */
    const struct span *first; /* the `module` that brought that, or NULL */
};

static bool has(struct doctor *doctor, const char *file, const struct clash *clash)
{
    return string_list_has(library_table(doctor, file, clash->table), clash->wanted);
}

static void find_first_user(struct doctor *doctor, const struct span *failed, struct clash *clash)
{
    for (size_t i = 0; i < doctor->module_count && !clash->first; i++) {
        const struct span *module = doctor->modules[i];
        if (!arg_is(module->args, KEY_KIND, KIND_EXTENSION) ||
            module->start_ns >= failed->start_ns || module_state_of(module) != MODULE_LOADED ||
            find_module_span(doctor, process_of(failed), module->name) != module)
            continue;
        size_t count;
        const struct library *needed =
            libraries_needed(doctor, absolute_at(doctor, module, origin_of(module)), &count);
        for (size_t k = 0; k < count; k++) {
            if (strcmp(needed[k].name, clash->own.name) == 0 &&
                !has(doctor, needed[k].file, clash)) {
                clash->first = module;
                clash->loaded = clash->loaded ? clash->loaded : needed[k].file;
            }
        }
    }
}

static bool find_clash(struct doctor *doctor, const struct import_error *error, struct clash *clash)
{
    struct link_error link;
    if (link_error_of(doctor, error, "version `", &link))
        *clash = (struct clash){text_before(doctor->arena, link.detail, "'"), QUERY_VERSIONS,
                                .loaded = link.subject};
    else if (link_error_of(doctor, error, "undefined symbol: ", &link))
        *clash = (struct clash){.wanted = text_before(doctor->arena, link.detail, ", "),
                                .table = QUERY_EXPORTS};
    else
        return false;
    size_t count;
    const struct library *needed = libraries_needed(doctor, link.extension, &count);
    for (size_t i = 0; i < count && !clash->own.file; i++)
        if (has(doctor, needed[i].file, clash))
            clash->own = needed[i];
    if (clash->own.file)
        find_first_user(doctor, error->root, clash);
    return clash->own.file;
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    struct clash clash;
    if (!find_clash(doctor, error, &clash))
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_LOAD_ORDER, error->name);
    finding->message = FORMAT(
        doctor, "%s needs %s from %s, and its own copy has that. But it got %s, which %s.",
        error->name, clash.wanted, clash.own.name, clash.loaded ? clash.loaded : "another copy",
        clash.first ? FORMAT(doctor,
                             "%s had already loaded: a process has only one library "
                             "of each name",
                             clash.first->name)
                    : "came first: through LD_LIBRARY_PATH, LD_PRELOAD, or a library that "
                      "was already loaded");
    add_evidence_at(doctor, finding, clash.own.file, 0, FORMAT(doctor, "has %s", clash.wanted));
    if (clash.first) {
        ADD_EVIDENCE(doctor, finding, "The other was loaded by:");
        add_chain(doctor, finding, clash.first);
        finding->fix = FORMAT(doctor, "Import %s before %s, or load the newer library first.",
                              error->name, clash.first->name);
    } else {
        finding->fix = "Take the other copy's folder off LD_LIBRARY_PATH if it is there, or load "
                       "the newer library first.";
    }
    finding->command = command_preloading(doctor, error->root, clash.own.file);
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

const struct diagnosis load_order_diagnosis = {.explain = explain};

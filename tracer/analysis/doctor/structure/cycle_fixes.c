/* How to break a cycle. The parser looks for the edit; these words stand where it finds none. */
#include "analysis/doctor/structure/structure.h"

static void add_binding(struct doctor *doctor, struct finding *finding, const struct span *span,
                        const struct span *start, const char *name)
{
    const struct span *held = NULL;
    for (; span && span != start; span = span->parent)
        if (span->category == CATEGORY_IMPORT)
            held = span;
    size_t line = held ? (size_t)arg_number(held->args, KEY_LINE) : 0;
    size_t binding =
        line ? source_binding_line(doctor, source_lines(doctor, held, file_of(held)), name, line)
             : 0;
    if (binding)
        add_evidence_at(
            doctor, finding, file_of(held), (int64_t)binding,
            FORMAT(doctor, "%s is bound only here, and line %zu has not finished", name, line));
}

static bool runs_script_again(struct doctor *doctor, const struct span *module)
{
    const char *script = canonical_path(doctor, module, main_file(doctor, module));
    const char *file = canonical_path(doctor, module, origin_of(module));
    return script && file && strcmp(script, file) == 0;
}

void suggest_for_cycle(struct doctor *doctor, struct finding *finding,
                       const struct import_error *error, const struct span *start, const char *name)
{
    add_binding(doctor, finding, error->root, start, name);
    finding->fix = FORMAT(doctor, "Move %s into a module that imports neither side.", name);
    struct source_change change = {"cycle", .file = file_of(error->import), .summary_is_fix = true};
    const struct span *inner = error->raised ? error->raised : error->root->module;
    const struct span *again = NULL;
    for (const struct span *module = inner; module; module = module->module) {
        const char *file = absolute_at(doctor, module, origin_of(module));
        again = runs_script_again(doctor, module) ? module : again;
        if (file && origin_owner(module) == OWNER_USER) {
            ARENA_APPEND(doctor->arena, change.running, change.running_count, file);
            ARENA_APPEND(doctor->arena, change.folders, change.folder_count,
                         module_root(doctor, module));
        }
    }
    /* Any order of imports would leave the script running twice, with two copies of its state. */
    if (!start || !inner || again) {
        finding->fix = "The script is one side of the cycle, and importing it runs it a second "
                       "time. Move what other modules take from it into a module of its own, and "
                       "import that on both sides.";
        const struct span *import = again ? import_of(again) : NULL;
        if (import && import->module)
            suggest_at(doctor, finding, import,
                       (struct source_change){"relocate",
                                              .from = absolute_at(doctor, again, origin_of(again)),
                                              .to = import->module->name, .summary_is_fix = true});
    } else if (origin_owner(start) == OWNER_USER) {
        change.file = error->raised ? origin_of(error->raised) : change.file;
        change.line = arg_number(error->root->args, error->raised ? KEY_ERROR_LINE : KEY_LINE);
        suggest_change(doctor, finding, change);
    } else {
        finding->fix = FORMAT(doctor,
                              "The cycle is inside %s, which counts on another order of imports. "
                              "Try importing %s first, or install another version.",
                              name_head(doctor->arena, start->name), inner->name);
    }
}

/* How to break a cycle. That depends on when the importer needs the name. */
#include "analysis/doctor/structure/structure.h"

struct cycle {
    const struct import_error *error;
    const struct span *start; /* the module that is not finished; NULL for __main__ */
    const struct span *held;  /* the import at which it waits, or NULL */
    const char *owner, *name;
    const struct string_list *lines; /* of the owner */
    size_t binding;                  /* the line there that binds the name, or 0 */
};

static size_t line_of(const struct span *import)
{
    return (size_t)arg_number(import->args, KEY_LINE);
}

/* Where the owner's `from M import name` takes it from, if not through the cycle; or NULL. */
static const char *defining_module(struct doctor *doctor, const struct cycle *cycle)
{
    const char *statement =
        cycle->binding ? source_statement(doctor, cycle->lines, cycle->binding) : "";
    const char *written = text_after(statement, "from ");
    if (!written || !cycle->start || strstr(statement, " as "))
        return NULL;
    size_t level = strspn(written, ".");
    const char *home = level ? cycle->owner : "";
    for (size_t i = arg_flag(cycle->start->args, KEY_PACKAGE); i < level; i++)
        home = name_parent(doctor->arena, home);
    written += level;
    home = name_join(doctor->arena, home, text_before(doctor->arena, written, " "));
    return *home && !module_running(cycle->error->root, home) ? home : NULL;
}

/* The earliest use of anything that an import binds. */
static struct use use_of_import(struct doctor *doctor, const struct span *import)
{
    const struct string_list *lines = source_lines(doctor, import, file_of(import));
    const char *names = strstr(source_statement_at(doctor, import), "import ");
    if (!names || strchr(names, '*'))
        return (struct use){.kind = USE_UNKNOWN};
    struct use first = {.kind = USE_LATER};
    char *rest = FORMAT(doctor, "%s", names + strlen("import "));
    for (const char *target; (target = strsep(&rest, ","));) {
        const char *name = strrchr(target, ' ') ? strrchr(target, ' ') + 1 : target;
        struct use use = first_use(lines, name_head(doctor->arena, name), line_of(import));
        if (use.kind > first.kind || (use.kind == first.kind && use.line < first.line))
            first = use;
    }
    return first;
}

static void suggest_reordering(struct doctor *doctor, struct finding *finding,
                               const struct cycle *cycle)
{
    const struct string_list *wanted =
        arg_list(cycle->error->missing ? cycle->error->import->args : NULL, KEY_FROMLIST);
    size_t last = cycle->binding;
    const char *name = cycle->name;
    for (size_t i = 0; cycle->binding && i < wanted->count; i++) {
        size_t line = source_binding(cycle->lines, wanted->items[i], line_of(cycle->held));
        name = line > last ? wanted->items[i] : name;
        last = line > last ? line : last;
    }
    struct use use = last ? use_of_import(doctor, cycle->held) : (struct use){.kind = USE_UNKNOWN};
    finding->fix = FORMAT(doctor, "Move %s into a module that imports neither side.", cycle->name);
    if (use.kind == USE_LATER ||
        (use.kind != USE_UNKNOWN && use.line > source_block_end(cycle->lines, last)))
        EXTEND(doctor, finding->fix,
               "Or move `%s` in %s below the definition of %s, to after line %zu.",
               words_import(doctor->arena, cycle->held),
               short_path(cycle->held, file_of(cycle->held)), name,
               source_block_end(cycle->lines, last));
}

static void suggest_for_statement(struct doctor *doctor, struct finding *finding,
                                  const struct cycle *cycle)
{
    const struct span *import = cycle->error->import;
    const char *home = defining_module(doctor, cycle);
    if (home && arg_list(import->args, KEY_FROMLIST)->count == 1) {
        finding->fix = FORMAT(doctor, "Import %s from %s, where it comes from.", cycle->name, home);
        suggest_import(doctor, finding, import, home);
        return;
    }
    struct use use = use_of_import(doctor, import);
    if (use.line)
        add_evidence_at(doctor, finding, file_of(import), (int64_t)use.line,
                        use.kind == USE_AT_IMPORT ? "needs it during the import"
                                                  : "needs it only for an annotation");
    if (use.kind == USE_AT_IMPORT) {
        suggest_reordering(doctor, finding, cycle);
    } else if (use.kind == USE_IN_ANNOTATION) {
        finding->fix =
            "Put the import under `if typing.TYPE_CHECKING:`, and `from __future__ import "
            "annotations` at the top. A function that calls it needs an import of its own.";
    } else {
        finding->fix =
            FORMAT(doctor,
                   "Move the import into the function that uses %s, or import the module and "
                   "write %s.%s there.",
                   cycle->name, cycle->owner, cycle->name);
        if (use.kind == USE_LATER)
            suggest_statement(doctor, finding, import, FORMAT(doctor, "import %s", cycle->owner));
        else
            EXTEND(doctor, finding->fix,
                   "If it is needed at import, move it into a module that imports neither side.");
    }
}

void suggest_for_cycle(struct doctor *doctor, struct finding *finding,
                       const struct import_error *error, const struct span *start, const char *name)
{
    struct cycle cycle = {
        .error = error, .start = start, .owner = start ? start->name : "__main__", .name = name};
    for (const struct span *span = error->root; span && span != start; span = span->parent)
        if (span->category == CATEGORY_IMPORT)
            cycle.held = span;
    const char *file = file_of(cycle.held);
    cycle.lines = source_lines(doctor, error->root, file);
    cycle.binding = cycle.held ? source_binding(cycle.lines, name, line_of(cycle.held)) : 0;
    if (cycle.binding)
        add_evidence_at(doctor, finding, file, (int64_t)cycle.binding,
                        FORMAT(doctor, "%s is bound only here, and line %zu has not finished", name,
                               line_of(cycle.held)));
    if (error->missing) {
        suggest_for_statement(doctor, finding, &cycle);
        return;
    }
    suggest_reordering(doctor, finding, &cycle);
    EXTEND(doctor, finding->fix, "Or use %s.%s only in functions that run later.", cycle.owner,
           name);
}

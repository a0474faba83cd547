#include "analysis/doctor/edits.h"

#include <string.h>

#include "analysis/doctor/source.h"

void suggest_statement(struct doctor *doctor, struct finding *finding, const struct span *import,
                       const char *statement)
{
    if (arg_is(import->args, KEY_VIA, via_names[VIA_STATEMENT]) || !arg_text(import->args, KEY_VIA))
        ARENA_APPEND(doctor->arena, finding->edits.items, finding->edits.count,
                     finding_line_at(doctor, process_of(import), file_of(import),
                                     arg_number(import->args, KEY_LINE), statement));
}

/* What follows `head` in the source, since a trace has no `as` names. NULL if it is not there. */
static const char *written_after(struct doctor *doctor, const struct span *import, const char *head)
{
    const char *rest = strstr(source_statement_at(doctor, import), head);
    return rest ? text_before(doctor->arena, rest + strlen(head), ";") : NULL;
}

static const char *rewritten_from(struct doctor *doctor, const struct span *import,
                                  const char *written, const char *module)
{
    const char *names = written_after(doctor, import, FORMAT(doctor, "from %s import ", written));
    const struct string_list *fromlist = arg_list(import->args, KEY_FROMLIST);
    for (size_t i = 0, count = names ? 0 : fromlist->count; i < count; i++)
        names = i ? FORMAT(doctor, "%s, %s", names, fromlist->items[i]) : fromlist->items[i];
    return *module ? FORMAT(doctor, "from %s import %s", module, names)
                   : FORMAT(doctor, "import %s", names);
}

/* The statement that binds from `module` what `target`, such as "a.b as c", did. */
static const char *rewritten_target(struct doctor *doctor, struct finding *finding,
                                    const char *target, const char *module)
{
    const char *alias = strstr(target, " as ");
    const char *bound = alias ? alias + strlen(" as ") : name_tail(target);
    const char *tail = name_tail(module), *parent = name_parent(doctor->arena, module);
    if (!alias && strchr(target, '.') && !finding->edits.count)
        EXTEND(doctor, finding->fix, "Then write %s for %s.", tail, target);
    const char *as = strcmp(bound, tail) == 0 || (!alias && strchr(target, '.'))
                         ? ""
                         : FORMAT(doctor, " as %s", bound);
    return tail == module ? FORMAT(doctor, "import %s%s", module, as)
                          : FORMAT(doctor, "from %s import %s%s", *parent ? parent : ".", tail, as);
}

void suggest_import(struct doctor *doctor, struct finding *finding, const struct span *import,
                    const char *module)
{
    const char *written = arg_text_or(import->args, KEY_WRITTEN, import->name);
    if (!arg_is(import->args, KEY_VIA, via_names[VIA_STATEMENT]))
        return;
    if (arg_list(import->args, KEY_FROMLIST)->count) {
        suggest_statement(doctor, finding, import, rewritten_from(doctor, import, written, module));
        return;
    }
    /* `import a, b` keeps its other targets. */
    const char *targets = written_after(doctor, import, "import "), *statement = NULL;
    char *rest = FORMAT(doctor, "%s", targets && strstr(targets, written) ? targets : written);
    for (const char *target; (target = strsep(&rest, ","));) {
        target += strspn(target, " ");
        const char *after = text_after(target, written);
        const char *part = after && (!*after || *after == ' ')
                               ? rewritten_target(doctor, finding, target, module)
                               : FORMAT(doctor, "import %s", target);
        statement = statement ? FORMAT(doctor, "%s; %s", statement, part) : part;
    }
    suggest_statement(doctor, finding, import, statement);
}

const char *spelled_like(struct doctor *doctor, const struct span *import, const char *module)
{
    const char *written = arg_text_or(import->args, KEY_WRITTEN, "");
    const char *base = import->first_child ? arg_text(import->first_child->args, KEY_BASE) : NULL;
    const char *rest = base ? text_after(module, FORMAT(doctor, "%s.", base)) : NULL;
    return rest ? FORMAT(doctor, "%.*s%s", (int)strspn(written, "."), written, rest) : module;
}

void suggest_name(struct doctor *doctor, struct finding *finding, const struct span *import,
                  const char *wrong, const char *right)
{
    const char *written = arg_text_or(import->args, KEY_WRITTEN, import->name);
    const char *statement = rewritten_from(doctor, import, written, written);
    const char *names = strstr(statement, " import ");
    const char *name = names ? source_find_word(names, wrong) : NULL;
    if (name)
        suggest_statement(doctor, finding, import,
                          FORMAT(doctor, "%.*s%s%s", (int)(name - statement), statement, right,
                                 name + strlen(wrong)));
}

void suggest_attribute(struct doctor *doctor, struct finding *finding, const struct span *import,
                       const char *module)
{
    const char *below = name_is_within(import->name, module) && strcmp(import->name, module) != 0
                            ? import->name + strlen(module) + 1
                            : name_tail(import->name);
    const char *attribute = name_head(doctor->arena, below);
    const struct string_list *names = arg_list(import->args, KEY_FROMLIST);
    finding->fix =
        FORMAT(doctor, "A dotted name in an import can hold only modules. Take %s from %s",
               attribute, module);
    if (!names->count && !strchr(below, '.') &&
        arg_is(import->args, KEY_VIA, via_names[VIA_STATEMENT])) {
        finding->fix = FORMAT(doctor, "%s.", finding->fix);
        suggest_import(doctor, finding, import, import->name);
        return;
    }
    finding->fix =
        arg_is(import->args, KEY_VIA, via_names[VIA_STATEMENT])
            ? FORMAT(doctor, "%s, and write %s where it is used.", finding->fix,
                     name_join(doctor->arena, below, names->count ? names->items[0] : ""))
            : FORMAT(doctor, "%s with getattr.", finding->fix);
    suggest_statement(doctor, finding, import,
                      FORMAT(doctor, "from %s import %s", module, attribute));
}

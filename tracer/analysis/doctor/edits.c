#include "analysis/doctor/edits.h"

#include <string.h>

#include "analysis/doctor/source.h"

void suggest_statement(struct exam *exam, struct finding *finding, const struct span *import,
                       const char *statement)
{
    const char *via = arg_text_or(import->args, KEY_VIA, "statement");
    if (strcmp(via, "statement") == 0)
        APPEND(finding->edits.items, finding->edits.count,
               remark_at(exam, process_of(import), arg_text(import->args, KEY_FILE),
                         arg_number(import->args, KEY_LINE), statement));
}

/* What follows `head` in the source, since a trace has no `as` names. NULL if it is not there. */
static const char *written_after(struct exam *exam, const struct span *import, const char *head)
{
    if (!source_at(exam, import))
        return NULL;
    const struct string_list *lines = source_lines(exam, import, arg_text(import->args, KEY_FILE));
    const char *rest =
        strstr(source_statement(exam, lines, (size_t)arg_number(import->args, KEY_LINE)), head);
    return rest ? SAY(exam, "%.*s", (int)strcspn(rest + strlen(head), ";"), rest + strlen(head))
                : NULL;
}

static const char *rewritten_from(struct exam *exam, const struct span *import, const char *written,
                                  const char *module)
{
    const char *names = written_after(exam, import, SAY(exam, "from %s import ", written));
    const struct string_list *fromlist = arg_list(import->args, KEY_FROMLIST);
    for (size_t i = 0, count = names ? 0 : fromlist->count; i < count; i++)
        names = i ? SAY(exam, "%s, %s", names, fromlist->items[i]) : fromlist->items[i];
    return *module ? SAY(exam, "from %s import %s", module, names) : SAY(exam, "import %s", names);
}

/* The statement that binds from `module` what `target`, such as "a.b as c", did. */
static const char *rewritten_target(struct exam *exam, struct finding *finding, const char *target,
                                    const char *module)
{
    const char *alias = strstr(target, " as ");
    const char *bound = alias ? alias + strlen(" as ") : name_tail(target);
    const char *tail = name_tail(module), *parent = name_parent(exam->arena, module);
    if (!alias && strchr(target, '.') && !finding->edits.count)
        finding->fix = SAY(exam, "%s Then write %s for %s.", finding->fix, tail, target);
    const char *as = strcmp(bound, tail) == 0 || (!alias && strchr(target, '.'))
                         ? ""
                         : SAY(exam, " as %s", bound);
    return tail == module ? SAY(exam, "import %s%s", module, as)
                          : SAY(exam, "from %s import %s%s", *parent ? parent : ".", tail, as);
}

void suggest_import(struct exam *exam, struct finding *finding, const struct span *import,
                    const char *module)
{
    const char *written = arg_text_or(import->args, KEY_WRITTEN, import->name);
    if (!arg_is(import->args, KEY_VIA, "statement"))
        return;
    if (arg_list(import->args, KEY_FROMLIST)->count) {
        suggest_statement(exam, finding, import, rewritten_from(exam, import, written, module));
        return;
    }
    /* `import a, b` keeps its other targets. */
    const char *targets = written_after(exam, import, "import "), *statement = NULL;
    char *rest = SAY(exam, "%s", targets && strstr(targets, written) ? targets : written);
    for (const char *target; (target = strsep(&rest, ","));) {
        target += strspn(target, " ");
        const char *after = text_after(target, written);
        const char *part = after && (!*after || *after == ' ')
                               ? rewritten_target(exam, finding, target, module)
                               : SAY(exam, "import %s", target);
        statement = statement ? SAY(exam, "%s; %s", statement, part) : part;
    }
    suggest_statement(exam, finding, import, statement);
}

const char *spelled_like(struct exam *exam, const struct span *import, const char *module)
{
    const char *written = arg_text_or(import->args, KEY_WRITTEN, "");
    const char *base = import->first_child ? arg_text(import->first_child->args, KEY_BASE) : NULL;
    const char *rest = base ? text_after(module, SAY(exam, "%s.", base)) : NULL;
    return rest ? SAY(exam, "%.*s%s", (int)strspn(written, "."), written, rest) : module;
}

void suggest_name(struct exam *exam, struct finding *finding, const struct span *import,
                  const char *wrong, const char *right)
{
    const char *written = arg_text_or(import->args, KEY_WRITTEN, import->name);
    const char *statement = rewritten_from(exam, import, written, written);
    const char *names = strstr(statement, " import ");
    const char *name = names ? source_find_word(names, wrong) : NULL;
    if (name)
        suggest_statement(
            exam, finding, import,
            SAY(exam, "%.*s%s%s", (int)(name - statement), statement, right, name + strlen(wrong)));
}

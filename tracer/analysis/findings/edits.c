#include "analysis/findings/edits.h"

#include <string.h>

#include "analysis/findings/source.h"

void suggest_statement(struct exam *exam, struct finding *finding, const struct span *import,
                       const char *statement)
{
    const char *via = arg_text_or(import->args, KEY_VIA, "statement");
    if (strcmp(via, "statement") == 0)
        APPEND(finding->edits.items, finding->edits.count,
               remark_at(exam, process_of(import), arg_text(import->args, KEY_FILE),
                         arg_number(import->args, KEY_LINE), statement));
}

/* What follows `head` in the source, since a trace has no `as` names. NULL if it does not match. */
static const char *written_after(struct exam *exam, const struct span *import, const char *head)
{
    const struct string_list *lines = source_lines(exam, import, arg_text(import->args, KEY_FILE));
    size_t number = (size_t)arg_number(import->args, KEY_LINE);
    return source_at(exam, import) ? text_after(source_statement(exam, lines, number), head) : NULL;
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

void suggest_import(struct exam *exam, struct finding *finding, const struct span *import,
                    const char *module)
{
    const char *written = arg_text_or(import->args, KEY_WRITTEN, import->name);
    if (arg_list(import->args, KEY_FROMLIST)->count) {
        suggest_statement(exam, finding, import, rewritten_from(exam, import, written, module));
        return;
    }
    const char *alias = written_after(exam, import, SAY(exam, "import %s as ", written));
    const char *bound =
        alias ? SAY(exam, "%.*s", (int)source_word(alias), alias) : name_tail(written);
    const char *tail = name_tail(module), *parent = name_parent(exam->arena, module);
    const char *as = strcmp(bound, tail) == 0 ? "" : SAY(exam, " as %s", bound);
    if (!alias && strchr(written, '.') && !finding->edits.count)
        finding->fix = SAY(exam, "%s Then write %s for %s.", finding->fix, bound, written);
    suggest_statement(exam, finding, import,
                      tail == module
                          ? SAY(exam, "import %s%s", module, as)
                          : SAY(exam, "from %s import %s%s", *parent ? parent : ".", tail, as));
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

#include "analysis/doctor/edits.h"

#include <string.h>

#include "analysis/doctor/module_files.h"

static bool is_statement(const struct span *import)
{
    return arg_is(import->args, KEY_VIA, via_names[VIA_STATEMENT]) ||
           !arg_text(import->args, KEY_VIA);
}

void suggest_change(struct doctor *doctor, struct finding *finding, struct source_change change)
{
    change.file = absolute_at(doctor, finding->span, change.file);
    if (change.file)
        ARENA_APPEND(doctor->arena, finding->changes, finding->change_count, change);
}

void suggest_at(struct doctor *doctor, struct finding *finding, const struct span *import,
                struct source_change change)
{
    change.file = absolute_at(doctor, import, file_of(import));
    change.line = arg_number(import->args, KEY_LINE);
    change.module = import->name;
    if (is_statement(import))
        suggest_change(doctor, finding, change);
}

void suggest_import(struct doctor *doctor, struct finding *finding, const struct span *import,
                    const char *module)
{
    suggest_at(doctor, finding, import, (struct source_change){"module", .to = module});
}

const char *spelled_like(struct doctor *doctor, const struct span *import, const char *module)
{
    const char *written = arg_text_or(import->args, KEY_WRITTEN, "");
    const char *base = import->first_child ? arg_text(import->first_child->args, KEY_BASE) : NULL;
    const char *rest = base ? text_after(module, FORMAT(doctor, "%s.", base)) : NULL;
    return rest ? FORMAT(doctor, "%.*s%s", (int)strspn(written, "."), written, rest) : module;
}

void suggest_attribute(struct doctor *doctor, struct finding *finding, const struct span *import,
                       const char *module)
{
    const char *below = name_is_within(import->name, module) && strcmp(import->name, module) != 0
                            ? import->name + strlen(module) + 1
                            : name_tail(import->name);
    const struct string_list *names = arg_list(import->args, KEY_FROMLIST);
    const char *used = name_join(doctor->arena, below, names->count ? names->items[0] : "");
    finding->fix =
        FORMAT(doctor, "A dotted name in an import can hold only modules. Take %s from %s%s.",
               name_head(doctor->arena, below), module,
               !is_statement(import) ? " with getattr"
               : strchr(used, '.')   ? FORMAT(doctor, ", and write %s where it is used", used)
                                     : "");
    suggest_at(doctor, finding, import, (struct source_change){"attribute", .to = module});
}

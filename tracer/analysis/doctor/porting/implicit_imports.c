/* Imports that worked only because Python 2 looks in the importer's package first. */
#include <ctype.h>
#include <inttypes.h>

#include "analysis/doctor/diagnosis.h"
#include "analysis/doctor/porting/python3_modules.h"

/* What the same words will import on Python 3, or NULL. Python 2's own library is no guide. */
static const char *module_on_python3(struct doctor *doctor, const struct span *import,
                                     const char *head)
{
    const struct search_path *path = search_path_at(doctor, import);
    for (size_t i = 0; i < path->count; i++) {
        const char *file = module_file_in(doctor, path->entries[i].folder, head);
        enum owner owner = file ? owner_of(process_of(import), head, file) : OWNER_STDLIB;
        if (owner == OWNER_USER || (owner == OWNER_INSTALLED && !is_python3_module(head)))
            return FORMAT(doctor, "the top-level %s, from %s", head, short_path(import, file));
    }
    return is_python3_module(head) ? FORMAT(doctor, "the standard library's %s", head) : NULL;
}

/* " as NAME" if the statement's line gives the module another name, else "". */
static const char *alias_of(struct doctor *doctor, const struct span *import, const char *written)
{
    const struct string_list *lines =
        source_lines(doctor, import, absolute_at(doctor, import, file_of(import)));
    int64_t line = arg_number(import->args, KEY_LINE);
    if (!lines || line < 1 || (size_t)line > lines->count)
        return "";
    const char *text = lines->items[line - 1], *wanted = FORMAT(doctor, "%s as ", written);
    for (const char *at = text; (at = strstr(at, wanted)); at++) {
        if (at == text || !strchr(" \t,", at[-1]))
            continue;
        const char *name = at + strlen(wanted);
        int length = 0;
        while (isalnum((unsigned char)name[length]) || name[length] == '_')
            length++;
        return FORMAT(doctor, " as %.*s", length, name);
    }
    return "";
}

static const char *explicit_form(struct doctor *doctor, const struct span *import,
                                 const char *written)
{
    if (!arg_is(import->args, KEY_VIA, via_names[VIA_STATEMENT]))
        return FORMAT(doctor, "Name it in full: `importlib.import_module('%s')`.", import->name);
    if (arg_list(import->args, KEY_FROMLIST)->count)
        return FORMAT(doctor, "Add a dot: `from .%s`.",
                      words_import(doctor->arena, import) + strlen("from "));
    const char *alias = alias_of(doctor, import, written);
    const char *parent = name_parent(doctor->arena, written);
    if (*parent && !*alias)
        return FORMAT(doctor, "Write `from . import %s` and `import %s`.",
                      name_head(doctor->arena, written), import->name);
    /* Until 3.5, that form fails for a module that is still loading. */
    if (arg_flag(import->args, KEY_PARTIAL))
        return FORMAT(doctor,
                      "Write `from .%s import %s%s` once Python 2 is left behind: there that form "
                      "fails, since the module is still loading.",
                      parent, name_tail(written), alias);
    return FORMAT(doctor, "Write `from .%s import %s%s`.", parent, name_tail(written), alias);
}

static void report(struct doctor *doctor, const struct span *import, const char *written)
{
    const char *head = name_head(doctor->arena, written);
    const char *other = module_on_python3(doctor, import, head);
    struct finding *finding =
        doctor_report(doctor, other ? FINDING_PORT_CHANGES : FINDING_PORT_BREAKS, SEVERITY_BENIGN,
                      import->name, import);
    finding->message =
        FORMAT(doctor, "`%s` gets %s only because Python 2 looks in the package first.",
               words_import(doctor->arena, import), import->name);
    if (other)
        EXTEND(doctor, finding->message, "Python 3 will silently take %s instead.", other);
    else
        EXTEND(doctor, finding->message,
               "On Python 3 it will raise ModuleNotFoundError, since there is no top-level %s.",
               head);
    add_import(doctor, finding, import, NULL);
    finding->fix = explicit_form(doctor, import, written);
}

static void check(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->import_count; i++) {
        const struct span *import = doctor->imports[i];
        const char *written = arg_text(import->args, KEY_WRITTEN);
        if (arg_is(import->args, KEY_RELATIVE, RELATIVE_FOUND) && written && file_of(import) &&
            site_owner(import) != OWNER_STDLIB &&
            doctor_is_new(doctor, FINDING_PORT_BREAKS,
                          FORMAT(doctor, "%s:%" PRId64 " %s", file_of(import),
                                 arg_number(import->args, KEY_LINE), written)))
            report(doctor, import, written);
    }
}

const struct diagnosis implicit_imports_diagnosis = {.check = check};

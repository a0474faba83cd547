/* Imports in a module's __getattr__ that call it again, or whose error passes for a missing name.
 */
#include "analysis/callers.h"
#include "analysis/doctor/diagnosis.h"

static bool is_in_getattr(const struct span *span)
{
    return span && span->category == CATEGORY_IMPORT &&
           arg_is(span->args, KEY_FUNCTION, "__getattr__");
}

static bool explain_recursion(struct doctor *doctor, const struct import_error *error)
{
    const struct span *import = error->top;
    while (import && !is_in_getattr(import))
        import = last_in(import, has_failed);
    const struct string_list *names = arg_list(import ? import->args : NULL, KEY_FROMLIST);
    if (!import || !names->count || !arg_is(import->args, KEY_IMPORTER, import->name))
        return false;
    /* The finding keeps it. */
    struct import_error *outermost = arena_bytes(doctor->arena, sizeof *outermost);
    *outermost = *error;
    outermost->root = outermost->import = import;
    struct finding *finding = error_report(doctor, outermost, FINDING_MODULE_GETATTR, import->name);
    finding->message = FORMAT(doctor,
                              "`%s` first asks %s for the attribute, which calls the __getattr__ "
                              "that holds this statement, without end.",
                              words_import(doctor->arena, import), import->name);
    finding->fix =
        FORMAT(doctor, "Import the submodule by its whole name, which asks for no attribute.");
    const char *name = names->items[0];
    if (names->count == 1)
        suggest_at(doctor, finding, import,
                   (struct source_change){"replace", .to = FORMAT(doctor, "import %s.%s as %s",
                                                                  import->name, name, name)});
    return true;
}

static bool fails_as_attribute(const struct span *span)
{
    return is_in_getattr(span) && arg_is(span->args, KEY_ERROR, "AttributeError");
}

/* The statement asks the module once it has it, and a package once before that too. */
static bool explain_disguise(struct doctor *doctor, const struct import_error *error)
{
    const struct span *inner = error->root->next_sibling;
    while (inner && inner->category != CATEGORY_IMPORT)
        inner = inner->next_sibling;
    if (last_in(error->root, fails_as_attribute))
        inner = last_in(error->root, fails_as_attribute);
    const struct span *module =
        fails_as_attribute(inner) && arg_is(inner->args, KEY_IMPORTER, error->name)
            ? last_in(inner, has_failed)
            : NULL;
    if (!module)
        return false;
    doctor_is_new(doctor, FINDING_MODULE_GETATTR, inner->name);
    struct finding *finding = error_report(doctor, error, FINDING_MODULE_GETATTR, module->name);
    finding->message =
        FORMAT(doctor,
               "%s does provide %s, through its __getattr__. But importing %s for it "
               "raised AttributeError, which Python takes to mean that there is no "
               "such name.",
               error->name, error->missing, module->name);
    add_import(doctor, finding, inner, NULL);
    add_evidence_at(doctor, finding, arg_text(module->args, KEY_ERROR_PATH),
                    arg_number(module->args, KEY_ERROR_LINE),
                    exception_words(doctor, "AttributeError", arg_text(module->args, KEY_MESSAGE)));
    finding->fix =
        FORMAT(doctor, "Correct that line. `import %s` shows the real traceback.", module->name);
    return true;
}

/* hasattr, and every tool that asks a module for a special name, expect an AttributeError. */
static bool explain_wrong_error(struct doctor *doctor, const struct import_error *error)
{
    const char *package = name_parent(doctor->arena, error->name), *name = name_tail(error->name);
    const struct span *import = error->root;
    if (!is_in_getattr(import) || error->outcome == OUTCOME_CAUGHT ||
        !arg_is(import->args, KEY_IMPORTER, package) ||
        !arg_is(import->args, KEY_ERROR_NAME, error->name) ||
        source_mentions(source_lines(doctor, import, file_of(import)), name))
        return false;
    struct caller asker = caller_at(import->args, 1);
    const struct string_list *lines = source_lines(doctor, import, asker.file);
    const char *line = lines && asker.line > 0 && (size_t)asker.line <= lines->count
                           ? lines->items[asker.line - 1]
                           : "";
    if (!text_after(name, "__") && !source_find_word(line, "hasattr") &&
        !source_find_word(line, "getattr"))
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_MODULE_GETATTR, package);
    finding->message = FORMAT(doctor,
                              "The __getattr__ of %s takes any name for a submodule. For %s, which "
                              "is none, it raises ModuleNotFoundError. Code that only tests for a "
                              "name expects AttributeError.",
                              package, name);
    finding->fix = "Have __getattr__ raise AttributeError for a name that is not one of the "
                   "package's submodules.";
    return true;
}

static bool is_explained(struct doctor *doctor, const struct span *import)
{
    return fails_as_attribute(import) &&
           doctor_has_reported(doctor, FINDING_MODULE_GETATTR, import->name);
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    if (error_is(error, "RecursionError"))
        return explain_recursion(doctor, error);
    if (error_is(error, "ModuleNotFoundError"))
        return explain_wrong_error(doctor, error);
    return error->missing ? explain_disguise(doctor, error) : is_explained(doctor, error->top);
}

const struct diagnosis module_getattr_diagnosis = {.explain = explain};

/* A package's attribute and its submodule that share a name, so that one replaces the other. */
#include "analysis/doctor/diagnosis.h"

/* The first line of the package that binds the name to something that is not the submodule. */
static size_t rebinding_in(struct doctor *doctor, const struct string_list *lines,
                           const struct span *module)
{
    const char *tail = name_tail(module->name), *package = name_parent(doctor->arena, module->name);
    const struct string_list *own = source_lines(doctor, module, origin_of(module));
    const struct syntax *syntax = syntax_of(doctor, lines);
    for (size_t i = 0; i < syntax->import_count; i++) {
        const struct syntax_import *import = &syntax->imports[i];
        const char *names = strstr(import->text, " import ");
        if (!names || !import->is_top || TEXT_IS_ONE_OF(import->module, ".", package))
            continue;
        if (source_find_word(names, tail) ||
            (strchr(names, '*') && source_find_word(import->module, tail) &&
             source_binding_line(doctor, own, tail, 0)))
            return import->line;
    }
    size_t line = source_binding_line(doctor, lines, tail, 0);
    return lines && line && !source_imported(lines->items[line - 1]) ? line : 0;
}

static const char *line_at(struct doctor *doctor, const struct span *span, const struct args *error)
{
    const struct string_list *lines = source_lines(doctor, span, arg_text(error, KEY_ERROR_PATH));
    size_t line = (size_t)arg_number(error, KEY_ERROR_LINE);
    return lines && line && line <= lines->count ? lines->items[line - 1] : "";
}

/* Whether the failing line reaches the attribute through the submodule's name, or an alias of it.
 */
static bool goes_through(struct doctor *doctor, const struct span *module, const struct args *error,
                         const char *attribute)
{
    const char *line = line_at(doctor, module, error), *tail = name_tail(module->name);
    const char *use = strstr(line, FORMAT(doctor, ".%s", attribute)), *start = use;
    if (!use)
        return false;
    while (start > line && source_word(start - 1))
        start--;
    const char *name = FORMAT(doctor, "%.*s", (int)(use - start), start);
    const struct string_list *lines = source_lines(doctor, module, arg_text(error, KEY_ERROR_PATH));
    const struct syntax *syntax = syntax_of(doctor, lines);
    for (size_t i = 0; i < syntax->import_count; i++)
        if (source_find_word(syntax->imports[i].text, tail) &&
            source_find_word(syntax->imports[i].text, name))
            return true;
    return strcmp(name, tail) == 0;
}

struct mixup {
    const struct span *module;
    const char *init, *attribute; /* `attribute` is NULL if it is the submodule that won */
    size_t line;
};

static bool find_mixup(struct doctor *doctor, const struct process *process,
                       const struct args *error, const char *message, struct mixup *mixup)
{
    const char *attribute = text_quoted(doctor->arena, message, "has no attribute '");
    const char *patched = text_quoted(doctor->arena, message, "does not have the attribute '");
    bool called = text_after(message, "'module' object is not callable");
    if (text_after(message, "module '") || !(attribute || patched || called))
        return false;
    for (size_t i = 0; i < doctor->module_count; i++) {
        const struct span *module = doctor->modules[i];
        const char *tail = name_tail(module->name);
        if (process_of(module) != process || tail == module->name ||
            module_state_of(module) != MODULE_LOADED)
            continue;
        if (!(patched ? source_find_word(message, tail) != NULL
              : attribute
                  ? goes_through(doctor, module, error, attribute)
                  : strstr(line_at(doctor, module, error), FORMAT(doctor, "%s(", tail)) != NULL))
            continue;
        *mixup = (struct mixup){.module = module,
                                .init = origin_of(find_module_span(
                                    doctor, process, name_parent(doctor->arena, module->name))),
                                .attribute = patched ? patched : attribute};
        mixup->line = rebinding_in(doctor, source_lines(doctor, module, mixup->init), module);
        if (mixup->line &&
            (called || source_binding_line(doctor, source_lines(doctor, module, origin_of(module)),
                                           mixup->attribute, 0)))
            return true;
    }
    return false;
}

static void describe(struct doctor *doctor, struct finding *finding, const struct mixup *mixup)
{
    const char *name = mixup->module->name, *tail = name_tail(name);
    const char *place =
        FORMAT(doctor, "%s:%zu", short_path(mixup->module, mixup->init), mixup->line);
    const struct string_list *lines = source_lines(doctor, mixup->module, mixup->init);
    const char *statement = source_statement(doctor, lines, mixup->line);
    add_evidence_at(doctor, finding, mixup->init, (int64_t)mixup->line,
                    *statement ? statement : source_quote(doctor, lines, mixup->line));
    if (mixup->attribute) {
        finding->message = FORMAT(doctor,
                                  "%s binds %s to something else, which hides the submodule %s. "
                                  "`import as` and a dotted name get that instead.",
                                  place, tail, name);
        finding->fix = FORMAT(doctor,
                              "Write `from %s import %s`, or get the module with "
                              "importlib.import_module('%s'). Or rename one of the two.",
                              name, mixup->attribute, name);
    } else {
        finding->message = FORMAT(doctor,
                                  "%s binds %s, but importing the submodule %s later replaced it "
                                  "with that module.",
                                  place, tail, name);
        finding->fix = "Rename one of the two.";
    }
}

static bool find_fatal_mixup(struct doctor *doctor, const struct process *process,
                             struct mixup *mixup)
{
    return find_mixup(doctor, process, process->uncaught,
                      arg_text_or(process->uncaught, KEY_MESSAGE, ""), mixup);
}

/* The message of an error that a runner caught is not recorded, so any attribute on the line may
 * be the one. */
static bool find_reported_mixup(struct doctor *doctor, const struct import_error *error,
                                struct mixup *mixup)
{
    if (!error_is(error, "AttributeError") || error->message)
        return false;
    const char *line = line_at(doctor, error->raised, error->raised->args);
    while ((line = strchr(line, '.'))) {
        line++;
        if (source_word(line) &&
            find_mixup(doctor, process_of(error->root), error->raised->args,
                       FORMAT(doctor, "has no attribute '%.*s'", (int)source_word(line), line),
                       mixup))
            return true;
    }
    return false;
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    struct mixup mixup;
    if (!error->raised || error->outcome == OUTCOME_CAUGHT ||
        !((error->outcome == OUTCOME_FATAL &&
           find_fatal_mixup(doctor, process_of(error->root), &mixup)) ||
          find_reported_mixup(doctor, error, &mixup)))
        return false;
    describe(doctor, error_report(doctor, error, FINDING_REBOUND, mixup.module->name), &mixup);
    return true;
}

static void check(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->profile->process_count; i++) {
        const struct process *process = doctor->profile->processes[i];
        struct mixup mixup;
        if (!process->uncaught || has_fatal_finding(doctor, process) ||
            !find_fatal_mixup(doctor, process, &mixup))
            continue;
        struct finding *finding = doctor_report(doctor, FINDING_REBOUND, SEVERITY_ERROR,
                                                mixup.module->name, mixup.module);
        finding->fatal = true;
        describe(doctor, finding, &mixup);
        add_uncaught(doctor, finding, process);
    }
}

const struct diagnosis rebound_diagnosis = {.explain = explain, .check = check};

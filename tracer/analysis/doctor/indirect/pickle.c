/* A pickle names each class by its module. Loading it fails where either is no longer there. */
#include "analysis/callers.h"
#include "analysis/doctor/diagnosis.h"
#include "analysis/doctor/first_cause/handlers.h"
#include "analysis/evidence/catcher.h"

enum {
    MOST_FILES = 2000,
    MOST_DEPTH = 4
};

struct search {
    const struct span *import;
    const char *name; /* or "" if the trace has only the module */
    const char *file; /* that defines it: one named like the lost module, if there is one */
    size_t line, files_seen;
};

static void search_file(struct doctor *doctor, struct search *search, const char *file)
{
    const struct string_list *lines = source_lines(doctor, search->import, file);
    size_t line = *search->name ? source_binding_line(doctor, lines, search->name, 0) : 0;
    const char *stem = name_head(doctor->arena, basename(file));
    if (*search->name ? !line || source_imported(lines->items[line - 1])
                      : !lines || strcmp(stem, name_tail(search->import->name)) != 0)
        return;
    if (!search->file || strcmp(stem, name_tail(search->import->name)) == 0) {
        search->file = file;
        search->line = line;
    }
}

static void search_folder(struct doctor *doctor, struct search *search, const char *top)
{
    struct pending {
        const char *folder;
        int depth;
    } *pending = NULL;
    size_t count = 0;
    ARENA_APPEND(doctor->arena, pending, count, ((struct pending){top, 0}));
    for (size_t next = 0; next < count; next++) {
        struct pending here = pending[next];
        const struct string_list *names = names_in(doctor, here.folder);
        for (size_t i = 0; names && i < names->count && search->files_seen++ < MOST_FILES; i++) {
            const char *name = names->items[i], *path = path_from(doctor->arena, here.folder, name);
            if (!strchr(name, '/'))
                search_file(doctor, search, path);
            else if (here.depth < MOST_DEPTH && !strchr("._", *name) &&
                     !folder_has(doctor, path, "pyvenv.cfg"))
                ARENA_APPEND(doctor->arena, pending, count,
                             ((struct pending){path, here.depth + 1}));
        }
    }
}

/* The module of the project that defines the name, or NULL. Its place goes in the evidence. */
static const char *new_home(struct doctor *doctor, struct finding *finding,
                            const struct span *import, const char *held)
{
    struct search search = {.import = import, .name = name_head(doctor->arena, held)};
    const struct search_path *path = search_path_at(doctor, import);
    for (size_t i = 0; i < path->count && doctor_may_search(doctor, finding); i++) {
        const char *folder = path->entries[i].folder;
        if (owner_of(process_of(import), NULL, FORMAT(doctor, "%s/a.py", folder)) != OWNER_USER)
            continue;
        search_folder(doctor, &search, folder);
        const char *name = search.file ? path_as_name(doctor->arena, folder, search.file) : NULL;
        if (name && name_is_importable(name)) {
            add_evidence_at(doctor, finding, search.file, (int64_t)search.line,
                            *held ? FORMAT(doctor, "%s is defined here", search.name)
                                  : "has its name");
            return name;
        }
    }
    return NULL;
}

static const char *other_version(struct doctor *doctor, const struct span *import)
{
    return FORMAT(doctor,
                  "It was most likely written with another version of %s. Load it with that "
                  "version, or write it again with this one.",
                  name_head(doctor->arena, import->name));
}

static bool is_installed(struct doctor *doctor, const struct span *span, const char *name)
{
    const struct span *package =
        find_module_span(doctor, process_of(span), name_head(doctor->arena, name));
    return package && owner_on_disk(doctor, package) != OWNER_USER;
}

/* A worker finds modules by name only, however its parent came by them. */
static bool blame_parent(struct doctor *doctor, struct finding *finding, const struct span *import)
{
    const struct process *parent = process_of(import)->parent;
    const struct span *module = NULL;
    for (int left = 2; left && parent && !module; left--, parent = parent->parent)
        module = find_module_span(doctor, parent, import->name);
    const char *file = module ? absolute_at(doctor, module, origin_of(module)) : NULL;
    if (!file)
        return false;
    EXTEND(
        doctor, finding->message,
        "The parent process has it, from %s, but a worker that is not forked can only import it by "
        "name, and sys.path does not lead there.",
        short_path(import, file));
    ADD_EVIDENCE(doctor, finding, "In the parent:");
    add_chain(doctor, finding, module);
    finding->fix = FORMAT(doctor, "Move %s into a module that a plain import finds.",
                          arg_text_or(import->args, KEY_UNPICKLING, "the class"));
    const char *root = module_root(doctor, module), *name = path_as_name(doctor->arena, root, file);
    if (name && strcmp(name, import->name) == 0)
        EXTEND(doctor, finding->fix, "Or put %s on sys.path before the worker starts.", root);
    return true;
}

/* Libraries such as joblib use the unpickler that is written in Python. */
static bool is_by_find_class(const struct span *import)
{
    return arg_is(import->args, KEY_IMPORTER, "pickle") &&
           arg_is(import->args, KEY_FUNCTION, "find_class");
}

/* No statement names the module, so the usual fixes for a wrong name do not apply. */
static struct finding *explain_module(struct doctor *doctor, const struct absence *absence)
{
    const struct span *import = absence->span;
    const char *name = arg_text(import->args, KEY_UNPICKLING);
    if (absence->kind != ABSENT_MODULE || !(name || is_by_find_class(import)))
        return NULL;
    struct finding *finding =
        absence_report(doctor, absence, FINDING_PICKLE_MODULE, absence->whole);
    finding->message = FORMAT(
        doctor, "A pickle holds %s%s, and there is no module %s.", name ? "" : "something from ",
        name_join(doctor->arena, import->name, name ? name : ""), absence->whole);
    if (blame_parent(doctor, finding, import))
        return finding;
    bool in_library = is_installed(doctor, import, import->name);
    const char *home = in_library ? NULL : new_home(doctor, finding, import, name ? name : "");
    /* pickle imports the package of a dotted name too. */
    const char *names = FORMAT(doctor, "sys.modules['%s']", import->name);
    const char *top = name_head(doctor->arena, import->name);
    if (!*absence->parent && strchr(import->name, '.'))
        names = FORMAT(doctor, "sys.modules['%s'] = %s", top, names);
    finding->fix =
        home ? FORMAT(doctor,
                      "%s now in %s. Before the load, run `import sys, %s; %s = %s`. Write the "
                      "pickle again after that, and it will have the new name.",
                      name ? FORMAT(doctor, "%s is", name) : "It is probably", home, home, names,
                      home)
        : in_library
            ? other_version(doctor, import)
            : FORMAT(
                  doctor,
                  "Loading it needs the code that wrote it. Install the project that provides %s "
                  "with `%s -m pip install`, or put its folder on PYTHONPATH.",
                  top, invocation_of(doctor, process_of(import)).python);
    return finding;
}

/* A worker's script is the parent's, run again without what its guard holds; or it has none. */
static bool is_for_worker(const struct span *import)
{
    return name_is_within(arg_text_or(import->args, KEY_IMPORTER, ""), "multiprocessing") &&
           TEXT_IS_ONE_OF(import->name, "__main__", "__mp_main__");
}

static void suggest_for_name(struct doctor *doctor, struct finding *finding,
                             const struct span *import, const char *name)
{
    if (is_for_worker(import)) {
        EXTEND(doctor, finding->message,
               "A worker has only what importing the script defines: nothing under its main guard, "
               "and nothing from a notebook, a console or -c.");
        finding->fix =
            FORMAT(doctor,
                   "Define %s at the top level of a file: the script, outside its guard, "
                   "or a module that you import.",
                   name);
        return;
    }
    bool in_main = strcmp(import->name, "__main__") == 0;
    if (in_main)
        EXTEND(doctor, finding->message,
               "It was written by a script that defined %s itself, and __main__ is now another "
               "program.",
               name);
    bool in_library = !in_main && is_installed(doctor, import, import->name);
    const char *home = in_library ? NULL : new_home(doctor, finding, import, name);
    finding->fix =
        in_library ? other_version(doctor, import)
        : home && strcmp(home, import->name) != 0
            ? FORMAT(doctor,
                     "Before the load, run `import %s, %s; %s.%s = %s.%s`. Write the pickle again "
                     "after that, and it will have the new name.",
                     import->name, home, import->name, name, home, name)
            : FORMAT(doctor, "Define or import %s in %s before the load.", name, import->name);
}

static bool is_its_error(const struct args *args, const char *name)
{
    return arg_is(args, KEY_ERROR, "AttributeError") &&
           strstr(arg_text_or(args, KEY_MESSAGE, name), name);
}

static void report_name(struct doctor *doctor, const struct span *import, const char *name)
{
    const struct process *process = process_of(import);
    bool fatal =
        is_its_error(process->uncaught, name) || handler_raised(doctor, import, process->uncaught);
    if (fatal)
        doctor_account_for(doctor, process->uncaught);
    if (!doctor_is_new(doctor, FINDING_PICKLE, name_join(doctor->arena, import->name, name)))
        return;
    const struct runner *runner = runner_of(import);
    bool is_error = fatal || runner || (import->module && is_its_error(import->module->args, name));
    struct finding *finding = doctor_report(
        doctor, FINDING_PICKLE, is_error ? SEVERITY_ERROR : SEVERITY_WARNING, import->name, import);
    finding->fatal = fatal;
    finding->message = FORMAT(doctor, "A pickle holds %s.%s, and %s has no %s.", import->name, name,
                              import->name, name);
    add_chain(doctor, finding, import);
    if (fatal)
        add_uncaught(doctor, finding, process);
    else if (runner)
        ADD_EVIDENCE(doctor, finding, "%s", runner->fate);
    suggest_for_name(doctor, finding, import, name);
}

static bool lacks_name(const struct span *span)
{
    const char *name = arg_text(span->args, KEY_UNPICKLING);
    if (!name || arg_flag(span->args, KEY_UNPICKLING_FAILS))
        return name;
    /* The recorder cannot tell where the module computes attributes, but the exception can. */
    const struct args *uncaught = process_of(span)->uncaught;
    struct caller reader = caller_at(uncaught, caller_computes_attribute(caller_at(uncaught, 0)));
    return is_its_error(uncaught, name) &&
           strstr(arg_text_or(uncaught, KEY_MESSAGE, ""), span->name) &&
           reader.file == file_of(span) && reader.line == arg_number(span->args, KEY_LINE);
}

/* The name that the process died for want of, if find_class looked for it in this module. */
static const char *name_not_found(struct doctor *doctor, const struct span *import)
{
    const struct args *uncaught = process_of(import)->uncaught;
    const char *message = arg_text_or(uncaught, KEY_MESSAGE, "");
    bool in_find_class = false;
    for (size_t i = 0; i < 2 && caller_at(uncaught, i).file; i++)
        in_find_class |= strcmp(caller_at(uncaught, i).function, "find_class") == 0;
    return in_find_class && arg_is(uncaught, KEY_ERROR, "AttributeError") &&
                   strstr(message, FORMAT(doctor, "module '%s'", import->name))
               ? text_quoted(doctor->arena, message, "attribute '")
               : NULL;
}

static void scan(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->import_count; i++) {
        const struct span *import = doctor->imports[i];
        const char *name = lacks_name(import)         ? arg_text(import->args, KEY_UNPICKLING)
                           : is_by_find_class(import) ? name_not_found(doctor, import)
                                                      : NULL;
        if (name)
            report_name(doctor, import, name);
    }
}

/* The module that loaded the pickle failed for the cause that the scan reported. */
static bool explain(struct doctor *doctor, const struct import_error *error)
{
    (void)doctor;
    return error->raised && error_is(error, "AttributeError") && last_in(error->raised, lacks_name);
}

const struct diagnosis pickle_diagnosis = {
    .scan = scan, .explain = explain, .explain_absence = explain_module};

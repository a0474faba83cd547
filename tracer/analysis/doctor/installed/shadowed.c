/* A file that is found before the standard or installed module of the same name. */
#include "analysis/doctor/facts/facts.h"
#include "analysis/doctor/installed/distributions.h"
#include "analysis/doctor/installed/installed.h"
#include "analysis/doctor/ownership.h"

struct hidden {
    const char *file; /* NULL if only its name is known */
    enum owner owner;
};

/* Projects have these as a matter of course, and some ship them by mistake. */
static bool is_common_name(const char *name)
{
    return TEXT_IS_ONE_OF(name, "benchmarks", "conftest", "docs", "examples", "scripts", "setup",
                          "sitecustomize", "test", "tests", "__main__", "usercustomize");
}

/* What `pip install --target` put in a folder is not, though the user's files may lie beside it. */
static bool is_users(struct doctor *doctor, const struct span *module)
{
    return origin_owner(module) == OWNER_USER &&
           (owner_on_disk(doctor, module) == OWNER_USER || !distribution_of_module(doctor, module));
}

static struct hidden hidden_by(struct doctor *doctor, const struct span *module, const char *entry)
{
    const struct process *process = process_of(module);
    const struct search_path *path = search_path_at(doctor, module);
    const char *origin = origin_of(module);
    bool standard = string_list_has(arg_list(process->header, KEY_STDLIB_MODULES), module->name);
    struct hidden hidden = {.owner = standard ? OWNER_STDLIB : OWNER_UNKNOWN};
    for (size_t i = search_path_index(path, entry) + 1; i < path->count; i++) {
        const char *file = names_starting(path->entries[i].names, module->name)
                               ? module_file_in(doctor, path->entries[i].folder, module->name)
                               : NULL;
        if (!file || strcmp(canonical_path(doctor, module, file),
                            canonical_path(doctor, module, origin)) == 0)
            continue;
        enum owner owner = owner_of(process, NULL, file);
        if (owner >= hidden.owner && !(hidden.file && owner == hidden.owner))
            hidden = (struct hidden){file, owner};
    }
    /* A stand-in for a standard module that this system lacks hides nothing. */
    if (!hidden.file && path->count &&
        names_in(doctor, arg_text_or(process->header, KEY_STDLIB, "")))
        hidden.owner = OWNER_UNKNOWN;
    return hidden;
}

static bool has_build_file(struct doctor *doctor, const char *folder)
{
    return folder_has(doctor, folder, "pyproject.toml") || folder_has(doctor, folder, "setup.py");
}

static bool declares_name(struct doctor *doctor, const char *project, const char *name)
{
    static const char *const build_files[] = {"pyproject.toml", "setup.cfg", "setup.py"};
    for (size_t i = 0; i < COUNT_OF(build_files); i++) {
        const struct string_list *lines = doctor->file_system->read(
            doctor->file_system, QUERY_LINES, path_from(doctor->arena, project, build_files[i]));
        for (size_t k = 0; lines && k < lines->count; k++) {
            const char *value = strstr(lines->items[k], "name");
            value = value ? value + strlen("name") : "";
            if (is_same_project(text_before(doctor->arena, value + strspn(value, " =\"'"), "\"'"),
                                name))
                return true;
        }
    }
    return false;
}

/* A project's own source before its installed copy is how people develop. Its build file names it,
 * or most of its modules are in that copy too. */
static bool is_checkout(struct doctor *doctor, const struct span *module, const char *entry,
                        struct hidden hidden)
{
    const char *project = strcmp(basename(entry), "src") == 0 && !has_build_file(doctor, entry)
                              ? path_folder(doctor->arena, entry)
                              : entry;
    if (hidden.owner != OWNER_INSTALLED)
        return false;
    const struct distribution *copy = distribution_of(doctor, module, hidden.file);
    if (declares_name(doctor, project, copy ? copy->name : module->name))
        return true;
    if (!arg_flag(module->args, KEY_PACKAGE) || !has_build_file(doctor, project))
        return false;
    const struct string_list *own = names_in(
        doctor, path_folder(doctor->arena, absolute_at(doctor, module, origin_of(module))));
    const char *installed = path_folder(doctor->arena, hidden.file);
    size_t shared = 0, count = 0;
    for (size_t i = 0; own && i < own->count; i++) {
        if (text_after(own->items[i], "__"))
            continue;
        count++;
        shared +=
            folder_has(doctor, installed, own->items[i]) ||
            module_file_in(doctor, installed, text_before(doctor->arena, own->items[i], "./"));
    }
    return shared * 2 > count;
}

/* The zip file that holds a path, or NULL. */
static const char *archive_of(struct doctor *doctor, const char *path)
{
    struct file_head head;
    for (; strlen(path) > 1 && !names_in(doctor, path); path = path_folder(doctor->arena, path))
        if (doctor->file_system->head(path, &head))
            return path;
    return NULL;
}

static struct lookup_key checkout_key(const struct span *module)
{
    return (struct lookup_key){.first = FINDING_SHADOWED, .third = (uintptr_t)origin_of(module)};
}

static void describe(struct doctor *doctor, struct finding *finding, const char *entry,
                     struct hidden hidden)
{
    const struct span *module = finding->span;
    const char *origin = absolute_at(doctor, module, origin_of(module));
    const char *culprit =
        arg_flag(module->args, KEY_PACKAGE) ? path_folder(doctor->arena, origin) : origin;
    const char *shown = origin_owner(module) == OWNER_USER ? short_path(module, culprit) : culprit;
    const struct search_path *path = search_path_at(doctor, module);
    size_t index = search_path_index(path, entry);

    finding->message =
        FORMAT(doctor, "%s hides %s %s: every import of that name gets it instead.", shown,
               hidden.owner == OWNER_STDLIB      ? "the standard module"
               : hidden.owner == OWNER_INSTALLED ? "the installed module"
                                                 : "another module called",
               module->name);
    add_chain(doctor, finding, module);
    add_evidence_at(doctor, finding, origin, 0,
                    index < path->count
                        ? FORMAT(doctor, "is found first, through sys.path[%zu], %s", index, entry)
                        : FORMAT(doctor, "is found first, in %s", entry));
    if (hidden.file)
        ADD_EVIDENCE(doctor, finding, "It hides %s", hidden.file);
    if (is_checkout(doctor, module, entry, hidden)) {
        finding->severity = SEVERITY_NOTE;
        finding->message =
            FORMAT(doctor, "The source in %s is used, and not the installed copy of %s.", shown,
                   module->name);
        finding->fix = "If you meant the installed copy, run the program from another folder.";
        lookup_put(&doctor->reported, checkout_key(module), finding);
        return;
    }
    lookup_put(&doctor->shadows, lookup_key_of(origin_of(module)), finding);
    const char *archive = archive_of(doctor, entry);
    if (archive) {
        /* Bringing its own copy of a library is what an archive is for. */
        finding->severity = hidden.owner == OWNER_STDLIB ? finding->severity : SEVERITY_NOTE;
        finding->fix = FORMAT(doctor, "If that is not meant, build %s again without it.",
                              short_path(module, archive));
        return;
    }
    if (!is_project_file(doctor, module, origin)) {
        const struct distribution *owner = distribution_of_module(doctor, module);
        const char *source = path_entry_source(doctor, module, entry);
        finding->fix = source
                           ? FORMAT(doctor,
                                    "It lies outside your project. %s is on sys.path %s: take it "
                                    "off, or put it last.",
                                    entry, source)
                           : "It lies outside your project. Remove it, unless something needs it.";
        if (owner)
            finding->fix = FORMAT(
                doctor, "Uninstall %s%s.", owner->title,
                source ? FORMAT(doctor, ", or keep %s off sys.path, where it is %s", entry, source)
                       : "");
        return;
    }
    finding->fix = "Rename it, and change any import that means your own module.";
    finding->command =
        invocation_rename(doctor, module, culprit, path_with_own_name(doctor->arena, culprit));
}

struct finding *shadow_of(struct doctor *doctor, const struct span *span, const char *name)
{
    const struct span *module = find_module_span(doctor, process_of(span), name);
    const char *origin = origin_of(module);
    return lookup_get(&doctor->shadows, lookup_key_of(origin));
}

/* The module that an AttributeError is about, as in "module 'random' has no attribute". */
static struct finding *shadow_blamed(struct doctor *doctor, const struct span *span,
                                     const char *message)
{
    const char *name = text_quoted(doctor->arena, message, "module '");
    return name ? shadow_of(doctor, span, name_head(doctor->arena, name)) : NULL;
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    struct finding *shadow = NULL;
    if (!error->raised)
        shadow = shadow_of(doctor, error->root, name_head(doctor->arena, error->name));
    else if (error_is(error, "AttributeError") && error->message)
        shadow = shadow_blamed(doctor, error->root, error->message);
    /* Whatever goes wrong in it, a library did not mean to run it. */
    for (const struct span *module = error->raised ? error->raised : error->root->module;
         !shadow && module && error->broken && module != error->broken->module;
         module = module->module)
        if (import_of(module) && site_owner(import_of(module)) != OWNER_USER &&
            !arg_is(import_of(module)->args, KEY_VIA, via_names[VIA_IMPORT_MODULE]))
            shadow = shadow_of(doctor, module, module->name);
    if (shadow)
        error_blame(doctor, error, shadow);
    return shadow;
}

static void scan(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->module_count; i++) {
        const struct span *module = doctor->modules[i];
        const char *origin = origin_of(module);
        if (!origin || *origin == '<' || strchr(module->name, '.') || !import_of(module) ||
            origin_owner(module) == OWNER_STDLIB || is_common_name(module->name))
            continue;
        /* bad_bytecode.c says what it hides. */
        if (strstr(arg_text_or(module->args, KEY_MESSAGE, ""), "bad magic number") &&
            arg_is(module->args, KEY_KIND, KIND_BYTECODE))
            continue;
        /* Without finder spans, the file's own name has to show that a search led to it. */
        const char *entry = path_folder(doctor->arena, absolute_at(doctor, module, origin));
        bool is_package = text_after(basename(origin), "__init__.");
        const char *stem = name_head(doctor->arena, basename(is_package ? entry : origin));
        entry = is_package ? path_folder(doctor->arena, entry) : entry;
        if (strcmp(stem, module->name) != 0 ||
            (arg_is(process_of(module)->header, KEY_RECORDER, RECORDER_HOOK) &&
             process_has_steps(process_of(module)) && !supplier_of(module)) ||
            !doctor_is_new(doctor, FINDING_SHADOWED, origin))
            continue;
        struct hidden hidden = hidden_by(doctor, module, entry);
        if (hidden.owner == OWNER_UNKNOWN ||
            (!is_users(doctor, module) && hidden.owner != OWNER_STDLIB))
            continue;
        describe(doctor,
                 doctor_report(doctor, FINDING_SHADOWED,
                               hidden.owner == OWNER_USER ? SEVERITY_NOTE : SEVERITY_WARNING,
                               module->name, module),
                 entry, hidden);
    }
}

/* Only the installed copy has what a build makes, such as extensions. */
static struct finding *explain_unbuilt(struct doctor *doctor, const struct absence *absence)
{
    const struct span *top = find_module_span(doctor, process_of(absence->span),
                                              name_head(doctor->arena, absence->parent));
    struct finding *finding = top ? lookup_get(&doctor->reported, checkout_key(top)) : NULL;
    if (!finding || absence->error->outcome == OUTCOME_CAUGHT)
        return NULL;
    const char *entry = module_root(doctor, top), *copy = hidden_by(doctor, top, entry).file;
    const char *file =
        copy ? module_file_in(doctor, path_from(doctor->arena, copy, "../.."), absence->whole)
             : NULL;
    if (!file || module_file_in(doctor, entry, absence->whole))
        return NULL;
    if (finding->severity == SEVERITY_NOTE)
        EXTEND(doctor, finding->message, "Only the installed copy has %s.", absence->whole);
    finding->fix = FORMAT(doctor,
                          "Build the source in place, as `pip install -e` does. Or keep %s off "
                          "sys.path: start from another folder, with a script that is not in it.",
                          entry);
    error_blame(doctor, absence->error, finding);
    return finding;
}

static struct finding *explain_absence(struct doctor *doctor, const struct absence *absence)
{
    if (absence->error)
        return explain_unbuilt(doctor, absence);
    struct finding *shadow =
        shadow_of(doctor, absence->span, name_head(doctor->arena, absence->parent));
    bool fatal = absence->exception == process_of(absence->span)->uncaught;
    if (shadow && finding_escalate(shadow, SEVERITY_ERROR, fatal))
        absence_add_exception(doctor, shadow, absence);
    return shadow;
}

const struct diagnosis shadowed_diagnosis = {
    .scan = scan, .explain = explain, .explain_absence = explain_absence};

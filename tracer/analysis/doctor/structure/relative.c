/* Relative imports that have no package to start from, or climb out of theirs. */
#include <inttypes.h>

#include "analysis/doctor/diagnosis.h"

struct relative {
    const struct span *import;
    const char *package, *importer;
    const char *tail; /* the name after the dots */
    int64_t level;
    const char *file; /* absolute, or NULL for -c and the like */
    const char *base; /* the folder that the dots lead to */
};

static void add_path_entry(struct doctor *doctor, struct finding *finding,
                           const struct relative *relative)
{
    const struct search_path *path = search_path_at(doctor, relative->import);
    const char *entry = path_folder(doctor->arena, relative->file);
    for (const char *rest = relative->package; *rest; rest = name_parent(doctor->arena, rest))
        entry = path_folder(doctor->arena, entry);
    size_t index = search_path_index(path, entry);
    /* Until its first search, a trace may not have the script's folder. */
    bool is_script = !*relative->package && strcmp(relative->importer, "__main__") == 0 &&
                     !invocation_of(doctor, process_of(relative->import)).module;
    const char *role = index < path->count ? FORMAT(doctor, "sys.path[%zu]", index)
                       : is_script         ? "sys.path[0]"
                                           : "The folder that it was loaded from";
    ADD_EVIDENCE(
        doctor, finding, "%s",
        *relative->package
            ? FORMAT(doctor, "%s is %s, so %s is a top-level package.", role, entry,
                     name_head(doctor->arena, relative->package))
            : FORMAT(doctor, "%s is %s, so the files in it are top-level modules.", role, entry));
}

/* Whether the statement would work with its base folder on sys.path and no package around it. */
static bool works_at_top_level(struct doctor *doctor, const struct relative *relative)
{
    const struct string_list *names = arg_list(relative->import->args, KEY_FROMLIST);
    for (size_t i = 0; i < (*relative->tail ? 1 : names->count); i++) {
        const char *name = *relative->tail ? relative->tail : names->items[i];
        const char *file = module_file_in(doctor, relative->base, name);
        if (strcmp(name, "*") == 0 || (!file && names_in(doctor, relative->base)) ||
            owner_of(process_of(relative->import), name, NULL) == OWNER_STDLIB)
            return false;
        const struct string_list *lines = source_lines(doctor, relative->import, file);
        const char *too_far =
            strchr(name, '.') || (file && strstr(file, "/__init__.py")) ? "from .." : "from .";
        for (size_t k = 0; lines && k < lines->count; k++)
            if (text_after(lines->items[k], too_far))
                return false;
    }
    return true;
}

/* The target's name from `folder`, or NULL if no statement could import it from there. */
static const char *name_from(struct doctor *doctor, const struct relative *relative,
                             const char *folder)
{
    const char *base = path_as_name(doctor->arena, folder, relative->base);
    if (!base || (*base ? !name_is_importable(base) : !works_at_top_level(doctor, relative)))
        return NULL;
    return name_join(doctor->arena, base, relative->tail);
}

/* The entry of sys.path from which the target has a name, or NULL. */
static const char *entry_above(struct doctor *doctor, const struct relative *relative)
{
    const struct search_path *path = search_path_at(doctor, relative->import);
    for (size_t i = 0; i < path->count; i++)
        if (name_from(doctor, relative, path->entries[i].folder))
            return path->entries[i].folder;
    /* With no search yet, the trace may not have the script's folder. */
    bool is_script = relative->level == 1 && strcmp(relative->importer, "__main__") == 0;
    return is_script && name_from(doctor, relative, relative->base) ? relative->base : NULL;
}

static size_t depth_of(const char *package)
{
    size_t depth = *package != '\0';
    for (const char *dot = package; (dot = strchr(dot, '.')); dot++)
        depth++;
    return depth;
}

/* The file's other relative imports would fail next, so all of them change. */
static void suggest_absolute(struct doctor *doctor, struct finding *finding,
                             const struct relative *relative, const char *root)
{
    const char *package = relative->file ? path_as_name(doctor->arena, root,
                                                        path_folder(doctor->arena, relative->file))
                                         : NULL;
    if (package)
        suggest_at(doctor, finding, relative->import,
                   (struct source_change){"absolute", .package = package,
                                          .depth = depth_of(relative->package)});
}

/* Under -m, the script's own folder is no longer on sys.path. */
static bool imports_neighbours(struct doctor *doctor, const struct relative *relative,
                               const char *folder)
{
    const struct string_list *lines = source_lines(doctor, relative->import, relative->file);
    const struct syntax *syntax = syntax_of(doctor, lines);
    for (size_t i = 0; i < syntax->import_count; i++) {
        const char *name = name_head(doctor->arena, syntax->imports[i].module);
        if (module_file_in(doctor, folder, name) &&
            owner_of(process_of(relative->import), name, NULL) != OWNER_STDLIB)
            return true;
    }
    return false;
}

static const char *command_with_package(struct doctor *doctor, const struct relative *relative)
{
    const char *root = package_root(doctor, relative->import, relative->base);
    const char *name = path_as_name(doctor->arena, root, relative->file);
    if (!name || !strchr(name, '.'))
        return NULL;
    const char *top = name_head(doctor->arena, name);
    const char *folder = path_folder(doctor->arena, relative->file);
    if (owner_of(process_of(relative->import), top, NULL) == OWNER_STDLIB &&
        !folder_has(doctor, path_from(doctor->arena, root, top), "__init__.py"))
        return NULL;
    if (strcmp(name_tail(name), "__main__") == 0)
        name = name_parent(doctor->arena, name);
    else if (strcmp(basename(relative->file), "__init__.py") == 0)
        return NULL;

    struct invocation invocation = invocation_of(doctor, process_of(relative->import));
    invocation_as_module(doctor, &invocation, root, name,
                         imports_neighbours(doctor, relative, folder) ? folder : NULL);
    return invocation_command(doctor, &invocation);
}

static void suggest(struct doctor *doctor, struct finding *finding, const struct relative *relative)
{
    const char *root = entry_above(doctor, relative);
    const char *name = root ? name_from(doctor, relative, root) : NULL;
    bool is_main = relative->file && strcmp(relative->importer, "__main__") == 0;
    finding->command = is_main ? command_with_package(doctor, relative) : NULL;
    if (finding->command) {
        finding->fix = name ? "Either import it by its absolute name, or run the file as a module "
                              "of its package."
                            : "Run the file as a module of its package.";
    } else if (name) {
        finding->fix =
            FORMAT(doctor, "Import it by its absolute name%s%s.", *name ? ", " : "", name);
    } else {
        root = package_root(doctor, relative->import, relative->base);
        if (!(name = name_from(doctor, relative, root)))
            name = name_from(doctor, relative, root = relative->base);
        if (!name) {
            finding->fix = FORMAT(doctor,
                                  "Move the files in %s into a folder whose name can be a "
                                  "package's, and run the program from outside it with -m.",
                                  relative->base);
            return;
        }
        struct invocation invocation = invocation_of(doctor, process_of(relative->import));
        invocation_add_path(doctor, &invocation, root, NULL);
        finding->command = invocation_command(doctor, &invocation);
        finding->fix =
            FORMAT(doctor, "Import it by its absolute name, and put %s on sys.path.", root);
        finding->unpatched = "it works only with another sys.path";
    }
    if (name)
        suggest_absolute(doctor, finding, relative, root);
}

static const char *message_for(struct doctor *doctor, const struct relative *relative)
{
    const char *statement = FORMAT(doctor, "`%s` is relative, at level %" PRId64,
                                   words_import(doctor->arena, relative->import), relative->level);
    if (*relative->package)
        return FORMAT(doctor, "%s, but the package is %s, which allows only level %zu.", statement,
                      relative->package, depth_of(relative->package));
    if (strcmp(relative->importer, "__main__") != 0)
        return FORMAT(doctor,
                      "%s, but %s was imported as a top-level module, so it has no package.",
                      statement, relative->importer);
    return FORMAT(doctor, "%s, but %s runs as __main__ with no package.", statement,
                  relative->file ? short_path(relative->import, relative->file) : "the code");
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const struct span *import = error->root, *resolve = import->first_child;
    if (!resolve || resolve->category != CATEGORY_RESOLVE || !arg_text(resolve->args, KEY_REASON))
        return false;
    bool by_call = arg_is(resolve->args, KEY_SOURCE, SOURCE_ARGUMENT);
    /* Python 2 raises ValueError. */
    if (!by_call && error->type && !error_is(error, "ImportError") &&
        !error_is(error, "ValueError"))
        return false;
    const char *written = arg_text_or(import->args, KEY_WRITTEN, resolve->name);
    struct relative relative = {.import = import,
                                .package = arg_text_or(resolve->args, KEY_PACKAGE, ""),
                                .importer = arg_text_or(import->args, KEY_IMPORTER, "__main__"),
                                .tail = written + strspn(written, "."),
                                .level = (int64_t)strspn(written, "."),
                                .file = absolute_at(doctor, import, file_of(import))};
    bool in_main = !by_call && !*relative.package && strcmp(relative.importer, "__main__") == 0;
    struct finding *finding =
        error_report(doctor, error, in_main ? FINDING_RELATIVE_IN_MAIN : FINDING_BEYOND_TOP_LEVEL,
                     relative.importer);
    if (by_call && !*relative.package)
        finding->message = FORMAT(doctor, "`%s` is relative, but was given no package.",
                                  words_import(doctor->arena, import));
    else
        finding->message = message_for(doctor, &relative);
    if (by_call) {
        finding->fix = "Pass an absolute name, or a `package` with a part for each leading dot.";
        return true;
    }

    relative.base = relative.file ? path_folder(doctor->arena, relative.file)
                                  : absolute_at(doctor, import, ".");
    for (int64_t i = 1; i < relative.level && strcmp(relative.base, "/") != 0; i++)
        relative.base = path_folder(doctor->arena, relative.base);
    if (relative.file)
        add_path_entry(doctor, finding, &relative);
    suggest(doctor, finding, &relative);
    if (error_has_fallback(error, relative.tail))
        finding->severity = SEVERITY_BENIGN;
    return true;
}

const struct diagnosis relative_diagnosis = {.explain = explain};

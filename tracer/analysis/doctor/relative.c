/* Relative imports that have no package to start from, or climb out of theirs. */
#include <inttypes.h>
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/edits.h"
#include "analysis/doctor/launch.h"
#include "analysis/doctor/places.h"
#include "analysis/doctor/source.h"

struct climb {
    const struct span *import;
    const char *package, *importer;
    const char *tail; /* the name after the dots */
    int64_t level;
    const char *file; /* absolute, or NULL for -c and the like */
    const char *base; /* the folder that the dots lead to */
};

static void cite_entry(struct doctor *doctor, struct finding *finding, const struct climb *climb)
{
    const struct search_path *path = search_path_at(doctor, climb->import);
    const char *entry = path_folder(doctor->arena, climb->file);
    for (const char *rest = climb->package; *rest; rest = name_parent(doctor->arena, rest))
        entry = path_folder(doctor->arena, entry);
    size_t index = search_path_index(path, entry);
    /* Until its first search, a trace may not have the script's folder. */
    bool is_script = !*climb->package && strcmp(climb->importer, "__main__") == 0 &&
                     !launch_of(doctor, process_of(climb->import)).module;
    const char *role = index < path->count ? SAY(doctor, "sys.path[%zu]", index)
                       : is_script         ? "sys.path[0]"
                                           : "The folder that it was loaded from";
    cite_file(doctor, finding, NULL, 0,
              *climb->package ? SAY(doctor, "%s is %s, so %s is a top-level package.", role, entry,
                                    name_head(doctor->arena, climb->package))
                              : SAY(doctor, "%s is %s, so the files in it are top-level modules.",
                                    role, entry));
}

/* Whether the statement would work with its base folder on sys.path and no package around it. */
static bool works_at_top_level(struct doctor *doctor, const struct climb *climb)
{
    const struct string_list *names = arg_list(climb->import->args, KEY_FROMLIST);
    for (size_t i = 0; i < (*climb->tail ? 1 : names->count); i++) {
        const char *name = *climb->tail ? climb->tail : names->items[i];
        const char *file = module_file_in(doctor, climb->base, name);
        if (strcmp(name, "*") == 0 || (!file && names_in(doctor, climb->base)) ||
            owner_of(process_of(climb->import), name, NULL) == OWNER_STDLIB)
            return false;
        const struct string_list *lines = source_lines(doctor, climb->import, file);
        const char *too_far =
            strchr(name, '.') || (file && strstr(file, "/__init__.py")) ? "from .." : "from .";
        for (size_t k = 0; lines && k < lines->count; k++)
            if (text_after(lines->items[k], too_far))
                return false;
    }
    return true;
}

/* The target's name from `folder`, or NULL if no statement could import it from there. */
static const char *name_from(struct doctor *doctor, const struct climb *climb, const char *folder)
{
    const char *base = path_as_name(doctor->arena, folder, climb->base);
    if (!base || (*base ? !name_is_importable(base) : !works_at_top_level(doctor, climb)))
        return NULL;
    return name_join(doctor->arena, base, climb->tail);
}

static const char *name_on_path(struct doctor *doctor, const struct climb *climb)
{
    const struct search_path *path = search_path_at(doctor, climb->import);
    const char *name = NULL;
    for (size_t i = 0; !name && i < path->count; i++)
        name = name_from(doctor, climb, path->entries[i].folder);
    /* With no search yet, the trace may not have the script's folder. */
    if (!name && climb->level == 1 && strcmp(climb->importer, "__main__") == 0)
        name = name_from(doctor, climb, climb->base);
    return name;
}

/* Under -m, the script's own folder is no longer on sys.path. */
static bool imports_neighbours(struct doctor *doctor, const struct climb *climb, const char *folder)
{
    const struct string_list *lines = source_lines(doctor, climb->import, climb->file);
    for (size_t i = 0; lines && i < lines->count; i++) {
        const char *name = text_after(lines->items[i], "import ");
        name = name ? name : text_after(lines->items[i], "from ");
        name = name ? SAY(doctor, "%.*s", (int)source_word(name), name) : "";
        if (module_file_in(doctor, folder, name) &&
            owner_of(process_of(climb->import), name, NULL) != OWNER_STDLIB)
            return true;
    }
    return false;
}

static const char *command_with_package(struct doctor *doctor, const struct climb *climb)
{
    const char *root = package_root(doctor, climb->import, climb->base);
    const char *name = path_as_name(doctor->arena, root, climb->file);
    if (!name || !strchr(name, '.'))
        return NULL;
    const char *top = name_head(doctor->arena, name);
    const char *folder = path_folder(doctor->arena, climb->file);
    if (owner_of(process_of(climb->import), top, NULL) == OWNER_STDLIB &&
        !folder_has(doctor, path_from(doctor->arena, root, top), "__init__.py"))
        return NULL;
    if (strcmp(name_tail(name), "__main__") == 0)
        name = name_parent(doctor->arena, name);
    else if (strcmp(basename(climb->file), "__init__.py") == 0)
        return NULL;

    struct launch launch = launch_of(doctor, process_of(climb->import));
    launch_as_module(doctor, &launch, root, name,
                     imports_neighbours(doctor, climb, folder) ? folder : NULL);
    return launch_command(doctor, &launch);
}

static void suggest(struct doctor *doctor, struct finding *finding, const struct climb *climb)
{
    const char *name = name_on_path(doctor, climb);
    bool is_main = climb->file && strcmp(climb->importer, "__main__") == 0;
    finding->command = is_main ? command_with_package(doctor, climb) : NULL;
    if (finding->command) {
        finding->fix = name ? "Either import it by its absolute name, or run the file as a module "
                              "of its package."
                            : "Run the file as a module of its package.";
    } else if (name) {
        finding->fix = SAY(doctor, "Import it by its absolute name%s%s.", *name ? ", " : "", name);
    } else {
        const char *root = package_root(doctor, climb->import, climb->base);
        if (!(name = name_from(doctor, climb, root)))
            name = name_from(doctor, climb, root = climb->base);
        if (!name) {
            finding->fix = SAY(doctor,
                               "Move the files in %s into a folder whose name can be a "
                               "package's, and run the program from outside it with -m.",
                               climb->base);
            return;
        }
        struct launch launch = launch_of(doctor, process_of(climb->import));
        launch_add_path(doctor, &launch, root, NULL);
        finding->command = launch_command(doctor, &launch);
        finding->fix = SAY(doctor, "Import it by its absolute name, and put %s on sys.path.", root);
    }
    if (name)
        suggest_import(doctor, finding, climb->import, name);
}

static const char *message_for(struct doctor *doctor, const struct climb *climb)
{
    const char *statement = SAY(doctor, "`%s` is relative, at level %" PRId64,
                                words_import(doctor->arena, climb->import), climb->level);
    if (*climb->package) {
        size_t depth = 1;
        for (const char *dot = climb->package; (dot = strchr(dot, '.')); dot++)
            depth++;
        return SAY(doctor, "%s, but the package is %s, which allows only level %zu.", statement,
                   climb->package, depth);
    }
    if (strcmp(climb->importer, "__main__") != 0)
        return SAY(doctor, "%s, but %s was imported as a top-level module, so it has no package.",
                   statement, climb->importer);
    return SAY(doctor, "%s, but %s runs as __main__ with no package.", statement,
               climb->file ? short_path(climb->import, climb->file) : "the code");
}

bool explain_relative(struct doctor *doctor, const struct fault *fault)
{
    const struct span *import = fault->root, *resolve = import->first_child;
    if (!resolve || resolve->category != CATEGORY_RESOLVE || !arg_text(resolve->args, KEY_REASON))
        return false;
    bool by_call = arg_is(resolve->args, KEY_SOURCE, "argument");
    if (!by_call && fault->error && !fault_is(fault, "ImportError"))
        return false;
    const char *written = arg_text_or(import->args, KEY_WRITTEN, resolve->name);
    struct climb climb = {.import = import,
                          .package = arg_text_or(resolve->args, KEY_PACKAGE, ""),
                          .importer = arg_text_or(import->args, KEY_IMPORTER, "__main__"),
                          .tail = written + strspn(written, "."),
                          .level = (int64_t)strspn(written, "."),
                          .file = absolute_at(doctor, import, arg_text(import->args, KEY_FILE))};
    bool in_main = !by_call && !*climb.package && strcmp(climb.importer, "__main__") == 0;
    struct finding *finding =
        fault_report(doctor, fault, in_main ? FINDING_RELATIVE_IN_MAIN : FINDING_BEYOND_TOP_LEVEL,
                     climb.importer);
    if (by_call && !*climb.package)
        finding->message = SAY(doctor, "`%s` is relative, but was given no package.",
                               words_import(doctor->arena, import));
    else
        finding->message = message_for(doctor, &climb);
    if (by_call) {
        finding->fix = "Pass an absolute name, or a `package` with a part for each leading dot.";
        return true;
    }

    climb.base =
        climb.file ? path_folder(doctor->arena, climb.file) : absolute_at(doctor, import, ".");
    for (int64_t i = 1; i < climb.level && strcmp(climb.base, "/") != 0; i++)
        climb.base = path_folder(doctor->arena, climb.base);
    if (climb.file)
        cite_entry(doctor, finding, &climb);
    suggest(doctor, finding, &climb);
    if (fault_has_fallback(fault, climb.tail))
        finding->severity = SEVERITY_BENIGN;
    return true;
}

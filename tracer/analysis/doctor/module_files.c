#include "analysis/doctor/module_files.h"

#include <string.h>

/* The recorder writes sys.path as a search begins, which is just inside the span. */
static const struct args *path_record_at(const struct span *span)
{
    for (const struct span *child = span->category == CATEGORY_IMPORT ? span->first_child : NULL;
         child; child = child->next_sibling)
        if (child->category == CATEGORY_MODULE)
            span = child;
    int64_t time_ns = span->start_ns;
    if (span->category == CATEGORY_MODULE)
        time_ns = span->first_child ? span->first_child->start_ns : span->end_ns;
    return process_path_at(process_of(span), time_ns);
}

const char *absolute_at(struct doctor *doctor, const struct span *span, const char *path)
{
    if (!path || *path == '<')
        return NULL;
    const char *started_in = arg_text_or(process_of(span)->header, KEY_CWD, "/");
    return path_from(doctor->arena,
                     *path == '/' ? "/" : arg_text_or(path_record_at(span), KEY_CWD, started_in),
                     path);
}

const char *canonical_path(struct doctor *doctor, const struct span *span, const char *file)
{
    file = absolute_at(doctor, span, file);
    if (!file)
        return NULL;
    const struct string_list *real = doctor->file_system->read(doctor->file_system, QUERY_REAL_PATH,
                                                               path_folder(doctor->arena, file));
    return real ? path_from(doctor->arena, real->items[0], basename(file)) : file;
}

const struct string_list *names_in(struct doctor *doctor, const char *folder)
{
    return doctor->file_system->read(doctor->file_system, QUERY_NAMES, folder);
}

const struct search_path *search_path_at(struct doctor *doctor, const struct span *span)
{
    const struct args *args = path_record_at(span);
    struct lookup_key key = lookup_key_of(args);
    struct search_path *path = lookup_get(&doctor->search_paths, key);
    if (path)
        return path;
    const struct string_list *entries = arg_list(args, KEY_PATH);
    path = arena_array(doctor->arena, 1, sizeof *path + entries->count * sizeof *path->entries);
    for (size_t i = 0; i < entries->count; i++) {
        const char *folder = absolute_at(doctor, span, entries->items[i]);
        if (folder)
            path->entries[path->count++] = (struct path_entry){folder, names_in(doctor, folder)};
    }
    lookup_put(&doctor->search_paths, key, path);
    return path;
}

const struct search_path *package_path(struct doctor *doctor, const struct span *span,
                                       const char *package)
{
    enum {
        MOST_PORTIONS = 16
    };
    struct search_path *path =
        arena_array(doctor->arena, 1, sizeof *path + MOST_PORTIONS * sizeof *path->entries);
    const struct span *module = find_module_span(doctor, process_of(span), package);
    const char *origin = module ? absolute_at(doctor, module, origin_of(module)) : NULL;
    if (origin && text_after(basename(origin), "__init__."))
        path->entries[path->count++].folder = path_folder(doctor->arena, origin);
    for (const struct span *finder = origin ? NULL : module; finder && path->count < MOST_PORTIONS;
         finder = span_next_within(module, finder, true)) {
        const char *entry =
            arg_flag(finder->args, KEY_PORTION)
                ? absolute_at(doctor, finder, arg_text_or(finder->args, KEY_ENTRY, ""))
                : NULL;
        if (entry)
            path->entries[path->count++].folder =
                path_from(doctor->arena, entry, name_tail(package));
    }
    for (size_t i = 0; i < path->count; i++)
        path->entries[i].names = names_in(doctor, path->entries[i].folder);
    return path;
}

/* A profiler or debugger is __main__ first, so the user's statements are the better sign. */
static const char *find_main_file(struct doctor *doctor, const struct process *process)
{
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        const char *file = file_of(span);
        if (file && *file != '<' && arg_is(span->args, KEY_IMPORTER, "__main__") &&
            site_owner(span) == OWNER_USER)
            return absolute_at(doctor, span, file);
    }
    for (size_t i = 0; i < process->path_count; i++)
        if (arg_text(process->paths[i].args, KEY_MAIN))
            return absolute_at(doctor, process->spans[0],
                               arg_text(process->paths[i].args, KEY_MAIN));
    return NULL;
}

const char *main_file(struct doctor *doctor, const struct span *span)
{
    struct lookup_key key = lookup_key_of(process_of(span));
    const char *file = lookup_get(&doctor->main_files, key);
    if (!file) {
        file = find_main_file(doctor, process_of(span));
        file = file ? file : "";
        lookup_put(&doctor->main_files, key, (void *)file);
    }
    return *file ? file : NULL;
}

size_t search_path_index(const struct search_path *path, const char *folder)
{
    size_t i = 0;
    while (i < path->count && strcmp(path->entries[i].folder, folder) != 0)
        i++;
    return i;
}

const char *names_starting(const struct string_list *names, const char *prefix)
{
    size_t low = 0, high = names ? names->count : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(names->items[middle], prefix) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return names && low < names->count && text_after(names->items[low], prefix) ? names->items[low]
                                                                                : NULL;
}

bool folder_has(struct doctor *doctor, const char *folder, const char *name)
{
    const char *found = names_starting(names_in(doctor, folder), name);
    return found && strcmp(found, name) == 0;
}

static bool has_extension(const struct string_list *names, const char *extension)
{
    for (size_t i = 0; names && i < names->count; i++)
        if (strcmp(name_tail(names->items[i]), extension) == 0)
            return true;
    return false;
}

const char *module_file_in(struct doctor *doctor, const char *folder, const char *name)
{
    for (size_t length; name[length = strcspn(name, ".")]; name += length + 1) {
        if (!length || !folder_has(doctor, folder, FORMAT(doctor, "%.*s/", (int)length, name)))
            return NULL;
        folder = FORMAT(doctor, "%s/%.*s", folder, (int)length, name);
    }
    const struct string_list *names = names_in(doctor, folder);
    if (!*name || !names_starting(names, name))
        return NULL;
    const char *inside = folder_has(doctor, folder, FORMAT(doctor, "%s/", name))
                             ? FORMAT(doctor, "%s/%s", folder, name)
                             : NULL;
    if (inside && folder_has(doctor, inside, "__init__.py"))
        return FORMAT(doctor, "%s/__init__.py", inside);

    const char *native = FORMAT(doctor, "%s.cpython-3", name);
    const char *const prefixes[] = {FORMAT(doctor, "%s.abi3.so", name),
                                    FORMAT(doctor, "%s.so", name), FORMAT(doctor, "%s.py", name),
                                    native};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *file = names_starting(names, prefixes[i]);
        if (file && (prefixes[i] == native ? strcmp(name_tail(file), "so") == 0
                                           : strcmp(file, prefixes[i]) == 0))
            return FORMAT(doctor, "%s/%s", folder, file);
    }
    return inside && has_extension(names_in(doctor, inside), "py") ? inside : NULL;
}

void offer_modules_in(struct doctor *doctor, struct near_names *near, const char *folder)
{
    const struct string_list *names = names_in(doctor, folder);
    struct arena scratch = {0};
    for (size_t i = 0; names && i < names->count; i++) {
        const char *name = names->items[i], *extension = name_tail(name);
        size_t length = strcspn(name, "./");
        if (name[length] != '/' && strcmp(extension, "py") != 0 && strcmp(extension, "so") != 0)
            continue;
        arena_reset(&scratch);
        struct near_names trial = {.wanted = near->wanted};
        near_names_offer(&trial, arena_printf(&scratch, "%.*s", (int)length, name));
        if (trial.count && module_file_in(doctor, folder, trial.names[0]))
            near_names_offer(near, FORMAT(doctor, "%s", trial.names[0]));
    }
    arena_free(&scratch);
}

const char *cache_of(struct doctor *doctor, const struct span *module)
{
    for (const struct span *span = module; span;
         span =
             span_next_within(module, span, span == module || span->category == CATEGORY_LOADER)) {
        const char *path =
            span->category == CATEGORY_LOADER ? arg_text(span->args, KEY_PATH) : NULL;
        if (path && strcmp(name_tail(path), "pyc") == 0)
            return absolute_at(doctor, module, path);
    }
    return NULL;
}

const char *module_root(struct doctor *doctor, const struct span *module)
{
    const char *root = absolute_at(doctor, module, origin_of(module));
    if (!root)
        return "/";
    if (arg_flag(module->args, KEY_PACKAGE))
        root = path_folder(doctor->arena, root);
    for (const char *dot = module->name; (dot = strchr(dot, '.')); dot++)
        root = path_folder(doctor->arena, root);
    return path_folder(doctor->arena, root);
}

enum owner owner_on_disk(struct doctor *doctor, const struct span *module)
{
    if (origin_owner(module) != OWNER_USER)
        return origin_owner(module);
    static const enum owner answers[] = {OWNER_USER, OWNER_INSTALLED};
    const struct string_list *names = names_in(doctor, module_root(doctor, module));
    struct lookup_key key = lookup_key_of(names);
    const enum owner *owner = lookup_get(&doctor->folder_owners, key);
    if (!owner) {
        owner = &answers[has_extension(names, "dist-info/")];
        lookup_put(&doctor->folder_owners, key, (void *)owner);
    }
    return *owner;
}

const char *package_root(struct doctor *doctor, const struct span *span, const char *folder)
{
    const char *root = path_folder(doctor->arena, folder);
    while (strcmp(root, "/") != 0 && folder_has(doctor, root, "__init__.py") &&
           !strchr(basename(root), '.')) {
        folder = root;
        root = path_folder(doctor->arena, root);
    }
    if (folder_has(doctor, folder, "__init__.py"))
        return root;

    /* With no __init__.py to go by, people name modules from where they run them. */
    const char *here = absolute_at(doctor, span, "."), *source = absolute_at(doctor, span, "src");
    const char *const guesses[] = {source, here};
    for (size_t i = 0; i < COUNT_OF(guesses); i++) {
        const char *name = path_as_name(doctor->arena, guesses[i], folder);
        if (name && *name && strcmp(guesses[i], "/") != 0)
            return guesses[i];
    }
    return root;
}

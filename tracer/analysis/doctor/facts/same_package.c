/* What else in a package has a name, as after a release that moved it. */
#include "analysis/doctor/facts/facts.h"

enum {
    MOST_MODULES = 300
};

struct homes {
    struct home *items;
    size_t count;
};

static void add_children(struct doctor *doctor, struct homes *homes, struct home package)
{
    const char *folder = path_folder(doctor->arena, package.file);
    const struct string_list *names = names_in(doctor, folder);
    for (size_t i = 0; names && i < names->count && homes->count < MOST_MODULES; i++) {
        const char *stem = text_before(doctor->arena, names->items[i], "./");
        const char *file = module_file_in(doctor, folder, stem);
        struct home home = {name_join(doctor->arena, package.module, stem), file, false};
        if (file && *stem != '_' && !TEXT_IS_ONE_OF(stem, "test", "tests") &&
            text_after(basename(file),
                       strchr(names->items[i], '/') ? "__init__." : names->items[i]))
            ARENA_APPEND(doctor->arena, homes->items, homes->count, home);
    }
}

/* The package and its public modules, breadth first. */
static struct homes modules_of(struct doctor *doctor, const struct span *span, const char *package)
{
    struct homes homes = {0};
    const struct span *module = find_module_span(doctor, process_of(span), package);
    struct home top = {package, module ? absolute_at(doctor, module, origin_of(module)) : NULL,
                       false};
    if (top.file)
        ARENA_APPEND(doctor->arena, homes.items, homes.count, top);
    for (size_t i = 0; i < homes.count; i++)
        if (text_after(basename(homes.items[i].file), "__init__."))
            add_children(doctor, &homes, homes.items[i]);
    return homes;
}

/* The line that binds the name, or NULL. The module that lacked it has none, whatever its source
 * seems to say. */
static const char *binding_in(struct doctor *doctor, const struct span *span,
                              const struct home *home, const char *name)
{
    const struct string_list *lines =
        strcmp(home->module, span->name) != 0 ? source_lines(doctor, span, home->file) : NULL;
    size_t line = source_binding_line(doctor, lines, name, 0);
    return lines && line ? lines->items[line - 1] : NULL;
}

struct home home_of_name(struct doctor *doctor, const struct span *span, const char *package,
                         const char *name)
{
    struct homes homes = modules_of(doctor, span, package);
    for (size_t i = 0; i < homes.count; i++) {
        const struct string_list *lines = source_lines(doctor, span, homes.items[i].file);
        if (source_mentions(lines, name))
            syntax_expect(doctor, lines);
    }
    struct home found = {0};
    for (size_t i = 0; i < homes.count; i++) {
        const struct home *home = &homes.items[i];
        const char *line = binding_in(doctor, span, home, name);
        /* The top may take it from a private module, which is not looked in. */
        if (!line || (i && source_imported(line)))
            continue;
        if (found.module) {
            found.is_only = false;
            break;
        }
        found = (struct home){home->module, home->file, true};
        if (!i)
            break;
    }
    for (size_t i = 0; found.module && i < homes.count; i++)
        if (name_is_within(found.module, homes.items[i].module) &&
            binding_in(doctor, span, &homes.items[i], name))
            return (struct home){homes.items[i].module, homes.items[i].file, found.is_only};
    return found;
}

bool home_is_meant(struct doctor *doctor, struct home home, const char *package)
{
    return home.is_only && (text_after(basename(home.file), "__init__.") ||
                            strcmp(name_parent(doctor->arena, home.module), package) == 0);
}

struct home home_of_module(struct doctor *doctor, const struct span *span, const char *name)
{
    struct homes homes = modules_of(doctor, span, name_head(doctor->arena, name));
    for (size_t i = 1; i < homes.count; i++)
        if (strcmp(name_tail(homes.items[i].module), name_tail(name)) == 0 &&
            strcmp(homes.items[i].module, name) != 0)
            return homes.items[i];
    return (struct home){0};
}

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
        struct home home = {name_join(doctor->arena, package.module, stem), file};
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
    struct home top = {package, module ? absolute_at(doctor, module, origin_of(module)) : NULL};
    if (top.file)
        ARENA_APPEND(doctor->arena, homes.items, homes.count, top);
    for (size_t i = 0; i < homes.count; i++)
        if (text_after(basename(homes.items[i].file), "__init__."))
            add_children(doctor, &homes, homes.items[i]);
    return homes;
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
    for (size_t i = 0; i < homes.count; i++) {
        const struct home *home = &homes.items[i];
        /* That is the module that lacked it, whatever its source seems to say. */
        if (strcmp(home->module, span->name) == 0)
            continue;
        const struct string_list *lines = source_lines(doctor, span, home->file);
        size_t line = source_binding_line(doctor, lines, name, 0);
        if (lines && line && (!i || !source_imported(lines->items[line - 1])))
            return *home;
    }
    return (struct home){0};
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

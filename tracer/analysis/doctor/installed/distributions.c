#include "analysis/doctor/installed/distributions.h"

#include <ctype.h>

static const struct string_list *lines_in(struct doctor *doctor, const char *folder,
                                          const char *name)
{
    static const struct string_list none;
    const struct string_list *lines = doctor->file_system->read(
        doctor->file_system, QUERY_LINES, FORMAT(doctor, "%s/%s", folder, name));
    return lines ? lines : &none;
}

const struct string_list *
distribution_file(struct doctor *doctor, const struct distribution *distribution, const char *name)
{
    return lines_in(doctor, distribution->info, name);
}

const char *metadata_field(const struct string_list *metadata, const char *header)
{
    for (size_t i = 0; i < metadata->count && *metadata->items[i]; i++) {
        const char *value = text_after(metadata->items[i], header);
        if (value)
            return value + strspn(value, " ");
    }
    return NULL;
}

static void add_from(struct doctor *doctor, struct distributions *found, struct path_entry entry)
{
    for (size_t i = 0; entry.names && i < entry.names->count; i++) {
        const char *kind = name_tail(entry.names->items[i]);
        if (!TEXT_IS_ONE_OF(kind, "dist-info/", "egg-info/") || *entry.names->items[i] == '~')
            continue;
        struct distribution item = {
            .root = entry.folder,
            .info = path_from(doctor->arena, entry.folder, entry.names->items[i])};
        item.metadata = lines_in(doctor, item.info, *kind == 'd' ? "METADATA" : "PKG-INFO");
        item.name = metadata_field(item.metadata, "Name:");
        item.version = metadata_field(item.metadata, "Version:");
        if (!item.name || !item.version || !isalnum((unsigned char)*item.name))
            continue;
        item.title = FORMAT(doctor, "%s %s", item.name, item.version);
        ARENA_APPEND(doctor->arena, found->items, found->count, item);
    }
}

const struct distributions *distributions_at(struct doctor *doctor, const struct span *span)
{
    const struct search_path *path = search_path_at(doctor, span);
    struct distributions *found = lookup_get(&doctor->distributions, lookup_key_of(path));
    if (found)
        return found;
    found = arena_array(doctor->arena, 1, sizeof *found);
    for (size_t i = 0; i < path->count; i++)
        if (search_path_index(path, path->entries[i].folder) == i)
            add_from(doctor, found, path->entries[i]);
    lookup_put(&doctor->distributions, lookup_key_of(path), found);
    return found;
}

static int folded(char letter)
{
    return letter == '_' || letter == '.' ? '-' : tolower((unsigned char)letter);
}

bool is_same_project(const char *left, const char *right)
{
    for (; *left && folded(*left) == folded(*right); left++)
        right++;
    return !*left && !*right;
}

const struct distribution *distribution_named(struct doctor *doctor, const struct span *span,
                                              const char *name)
{
    const struct distributions *all = distributions_at(doctor, span);
    for (size_t i = 0; i < all->count; i++)
        if (is_same_project(all->items[i].name, name))
            return &all->items[i];
    return NULL;
}

const char *record_entry(struct doctor *doctor, const struct distribution *distribution,
                         const char *file)
{
    const char *below = file ? path_below(distribution->root, file) : NULL;
    const struct string_list *record =
        below ? distribution_file(doctor, distribution, "RECORD") : NULL;
    for (size_t i = 0; record && i < record->count; i++) {
        const char *rest = text_after(record->items[i], below);
        if (rest && (*rest == ',' || *rest == '/'))
            return rest;
    }
    return NULL;
}

int64_t record_size(const char *entry)
{
    const char *comma = strrchr(entry, ',');
    return comma && isdigit((unsigned char)comma[1]) ? strtoll(comma + 1, NULL, 10) : -1;
}

const struct distribution *distribution_of(struct doctor *doctor, const struct span *span,
                                           const char *file)
{
    const struct distributions *all = distributions_at(doctor, span);
    for (size_t i = 0; i < all->count; i++)
        if (record_entry(doctor, &all->items[i], file))
            return &all->items[i];
    return NULL;
}

const struct distribution *distribution_of_module(struct doctor *doctor, const struct span *module)
{
    const char *file = module ? absolute_at(doctor, module, origin_of(module)) : NULL;
    if (!file || !strchr(origin_of(module), '/'))
        return NULL;
    const struct distribution *owner = distribution_of(doctor, module, file);
    /* An extension that was built in place is not listed, though its package is. */
    return owner || !arg_is(module->args, KEY_KIND, KIND_EXTENSION)
               ? owner
               : distribution_of(
                     doctor, module,
                     FORMAT(doctor, "%s/__init__.py", path_folder(doctor->arena, file)));
}

static const char *command_for(struct doctor *doctor, const struct span *span,
                               const struct distribution *distribution, bool installs,
                               const char *arguments)
{
    const struct string_list *installer = distribution_file(doctor, distribution, "INSTALLER");
    struct invocation invocation = invocation_of(doctor, process_of(span));
    /* What --target put elsewhere is not where the installer would look. */
    if (!installer->count || !below_site_packages(distribution->info))
        return NULL;
    if (strcmp(installer->items[0], "uv") == 0)
        return FORMAT(doctor, "uv pip %s --python %s %s", installs ? "install" : "uninstall",
                      invocation.python, arguments);
    return strcmp(installer->items[0], "pip") == 0
               ? FORMAT(doctor, "%s -m pip %s %s", invocation.python,
                        installs ? "install" : "uninstall -y", arguments)
               : NULL;
}

const char *command_install(struct doctor *doctor, const struct span *span,
                            const struct distribution *distribution, const char *arguments)
{
    return command_for(doctor, span, distribution, true, arguments);
}

const char *command_uninstall(struct doctor *doctor, const struct span *span,
                              const struct distribution *distribution, const char *names)
{
    return command_for(doctor, span, distribution, false, names);
}

const char *command_reinstall(struct doctor *doctor, const struct span *span,
                              const struct distribution *distribution)
{
    if (!distribution || folder_has(doctor, distribution->info, "direct_url.json"))
        return NULL;
    const char *pinned = FORMAT(doctor, "%s==%s", distribution->name, distribution->version);
    return command_install(doctor, span, distribution,
                           FORMAT(doctor, "--force-reinstall --no-deps %s",
                                  words_shell_quoted(doctor->arena, pinned)));
}

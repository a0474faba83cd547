#include "cli/entry_point.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/file_system.h"
#include "cli/globs.h"

struct entry_point {
    const char *file;      /* that ran as __main__, with links resolved */
    bool is_installed;     /* as far as its path shows */
    const char *installed; /* a file in site-packages: that one, or else the last that it imports */
};

/* Paths are below site-packages. */
struct distribution_files {
    struct strings paths;
    const char *package; /* if there are no paths */
};

static const char *origin_of(const struct module *module)
{
    return module && module->span ? arg_text(module->span->args, KEY_ORIGIN) : NULL;
}

/* A child's entry point is a tool that the program uses, so only the first process counts. */
static struct entry_point find_entry_point(struct arena *arena, const struct profile *profile)
{
    struct entry_point entry = {0};
    const struct process *process = profile->processes[0];
    const char *cwd = arg_text_or(process->header, KEY_CWD, "."), *main_file = NULL;
    for (size_t i = 0; i < profile->statement_count; i++) {
        const struct statement *statement = profile->statements[i];
        if (statement->span->track->process != process)
            break;
        if (statement->span->module || !arg_is(statement->span->args, KEY_IMPORTER, "__main__"))
            continue;
        main_file = statement->file;
        const char *origin = origin_of(profile_module_of(profile, statement->span));
        if (origin && below_site_packages(origin))
            entry.installed = path_from(arena, cwd, origin);
    }
    if (!main_file || *main_file == '<')
        return (struct entry_point){0};
    char real[PATH_MAX];
    const char *file = path_from(arena, cwd, main_file);
    entry.file = realpath(file, real) ? arena_printf(arena, "%s", real) : file;
    entry.is_installed = owner_of(process, NULL, file) == OWNER_INSTALLED ||
                         owner_of(process, NULL, entry.file) == OWNER_INSTALLED;
    if (below_site_packages(file))
        entry.installed = file;
    return entry;
}

/* The first field of a line of CSV. It is quoted if it holds a comma or a quote. */
static const char *path_in(struct arena *arena, const char *line)
{
    if (*line != '"')
        return text_before(arena, line, ",");
    char *path = arena_array(arena, strlen(line), 1), *end = path;
    for (line++; *line && (*line != '"' || *++line == '"'); line++)
        *end++ = *line;
    return path;
}

static bool lists(struct arena *arena, const struct string_list *record, const char *path)
{
    for (size_t i = 0; record && i < record->count; i++)
        if (strcmp(path_in(arena, record->items[i]), path) == 0)
            return true;
    return false;
}

/* Takes the files of the first RECORD that lists the entry point. */
static void read_record(struct arena *arena, const struct entry_point *entry,
                        struct distribution_files *files)
{
    char site[PATH_MAX];
    int length = (int)(below_site_packages(entry->installed) - entry->installed);
    if (!realpath(arena_printf(arena, "%.*s", length, entry->installed), site))
        return;
    const char *wanted = path_between(arena, site, entry->file);
    glob_t found = globs_find(arena, site, GLOBS("/*.dist-info/"), "RECORD");
    struct arena lines = {0};
    for (size_t i = 0; i < found.gl_pathc && !files->paths.count; i++) {
        arena_reset(&lines);
        const struct string_list *record =
            source_text_read(&lines, found.gl_pathv[i], &(double){0});
        size_t count = lists(&lines, record, wanted) ? record->count : 0;
        for (size_t j = 0; j < count; j++) {
            const char *path = path_in(&lines, record->items[j]);
            strings_intern(&files->paths, path, strlen(path));
        }
    }
    arena_free(&lines);
    globfree(&found);
}

static bool holds(const struct distribution_files *files, const char *file)
{
    const char *path = file ? below_site_packages(file) : NULL;
    if (!path || files->paths.count)
        return path && strings_find(&files->paths, path, strlen(path));
    const char *rest = text_after(path, files->package);
    return rest && (*rest == '/' || *rest == '.');
}

static void adopt(const struct profile *profile, const struct distribution_files *files)
{
    for (size_t i = 0; i < profile->module_count; i++) {
        struct module *module = profile->modules[i];
        if (!holds(files, origin_of(module)))
            continue;
        module->owner = OWNER_USER;
        if (!strchr(module->name, '.'))
            module->package->owner = OWNER_USER;
    }
    for (size_t i = 0; i < profile->statement_count; i++)
        if (holds(files, profile->statements[i]->file))
            profile->statements[i]->owner = OWNER_USER;
}

void entry_point_adopt(const struct profile *profile)
{
    struct arena arena = {0};
    struct entry_point entry = find_entry_point(&arena, profile);
    /* A script with no extension may be installed elsewhere, as by `pip install --user`. */
    if (entry.installed && (entry.is_installed || !strchr(basename(entry.file), '.'))) {
        struct distribution_files files = {
            .package = text_before(&arena, below_site_packages(entry.installed), "/.")};
        read_record(&arena, &entry, &files);
        if (files.paths.count || entry.is_installed)
            adopt(profile, &files);
        strings_free(&files.paths);
    }
    arena_free(&arena);
}

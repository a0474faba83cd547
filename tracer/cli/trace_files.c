#include "cli/trace_files.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

static void add_named(struct arena *arena, struct trace_group *group, const char *path)
{
    struct stat status;
    bool regular = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    ARENA_APPEND(arena, group->files, group->count,
                 (struct listed_file){arena_printf(arena, "%s", path), true, regular});
}

/* False if it cannot be listed: reading it as a file then gives the cause. */
static bool list_directory(struct arena *arena, const char *path, struct trace_group *group)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, versionsort);
    if (count < 0)
        return false;
    *group = (struct trace_group){.directory = arena_printf(arena, "%s", path)};
    const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            ARENA_APPEND(arena, group->files, group->count,
                         (struct listed_file){.path = arena_printf(arena, "%s%s%s", path, separator,
                                                                   entries[i]->d_name),
                                              .rereadable = true});
        free(entries[i]);
    }
    free(entries);
    return true;
}

struct trace_group *trace_groups(struct arena *arena, char *const *operands, size_t *count)
{
    struct trace_group *groups = NULL, named = {0}, listed;
    *count = 0;
    for (; *operands; operands++) {
        struct runs runs = runs_list(*operands);
        for (size_t i = 0; i < runs.count; i++)
            if (list_directory(arena, runs.paths[i], &listed))
                ARENA_APPEND(arena, groups, *count, listed);
            else
                add_named(arena, &named, runs.paths[i]);
        runs_free(&runs);
    }
    ARENA_APPEND(arena, groups, *count, named);
    return groups;
}

struct trace *listed_file_read(const struct listed_file *file, struct read_error *error)
{
    return (file->named ? trace_read : trace_read_member)(file->path, error);
}

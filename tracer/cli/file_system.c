#include "cli/file_system.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/lines.h"
#include "cli/shared_library.h"
#include "cli/source_advice.h"
#include "cli/source_call.h"
#include "trace/read/reader.h"

enum {
    MOST_SOURCE_BYTES = 16 << 20
};

struct disk {
    struct file_system file_system; /* first, so that a pointer to it is one to the disk */
    const struct trace *trace;
    const char *runs_path;
    struct trace *other_run;
    struct strings paths;
    struct lookup cache;
    struct arena arena;
};

/* Frees `items`. */
static const struct string_list *list_of(struct arena *arena, const char **items, size_t count)
{
    struct string_list *list = arena_bytes(arena, sizeof *list + count * sizeof *items);
    list->count = count;
    for (size_t i = 0; i < count; i++)
        list->items[i] = items[i];
    free(items);
    return list;
}

static bool is_folder(DIR *folder, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

static const struct string_list *read_names(struct arena *arena, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return NULL;
    const char **names = NULL;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            APPEND(names, count,
                   arena_printf(arena, "%s%s", entry->d_name, is_folder(folder, entry) ? "/" : ""));
    closedir(folder);
    SORT(names, count, by_text);
    return list_of(arena, names, count);
}

/* A trace can name any path, so pipes and devices are not even opened. NULL on failure. */
static FILE *open_regular(const char *path, size_t most_bytes, size_t *size)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    *size = (size_t)status.st_size;
    return *size <= most_bytes ? fopen(path, "re") : NULL;
}

static const struct string_list *read_lines(struct arena *arena, const char *path)
{
    size_t size, count = 0;
    struct lines reader = {.stream = open_regular(path, MOST_SOURCE_BYTES, &size)};
    if (!reader.stream)
        return NULL;
    const char **lines = NULL;
    /* The size is the limit, since a file in /proc has none and may never end. */
    for (const char *line; (size_t)reader.bytes < size && (line = lines_next(&reader));)
        APPEND(lines, count, arena_printf(arena, "%s", line));
    fclose(reader.stream);
    lines_free(&reader);
    const struct string_list *list = list_of(arena, lines, count);
    return reader.problem ? NULL : list;
}

const struct string_list *source_text_read(struct arena *arena, const char *path, double *modified)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    *modified = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
    return read_lines(arena, path);
}

static const struct string_list *read_binary(struct arena *arena, enum path_query query,
                                             const char *path)
{
    size_t size;
    FILE *file = open_regular(path, SIZE_MAX, &size);
    if (!file)
        return NULL;
    void *image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    fclose(file);
    if (image == MAP_FAILED)
        return NULL;
    struct found_names found;
    bool readable = shared_library_read(image, size, query, arena, &found);
    munmap(image, size);
    SORT(found.names, found.count, by_text);
    return readable ? list_of(arena, found.names, found.count) : NULL;
}

static const struct string_list *read_real_path(struct arena *arena, const char *path)
{
    char real[PATH_MAX];
    const char **items = NULL;
    size_t count = 0;
    if (realpath(path, real))
        APPEND(items, count, arena_printf(arena, "%s", real));
    return count ? list_of(arena, items, count) : NULL;
}

static const struct string_list *read_members(struct arena *arena, const char *path)
{
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "request", "archive");
    cJSON_AddStringToObject(request, "archive", path);
    const char *why, **names = NULL;
    size_t count = 0;
    cJSON *member, *reply = source_call(arena, NULL, request, &why);
    cJSON_ArrayForEach(member, cJSON_GetObjectItem(reply, "members"))
        APPEND(names, count, arena_printf(arena, "%s", member->valuestring));
    cJSON_Delete(request);
    cJSON_Delete(reply);
    return list_of(arena, names, count);
}

static const struct string_list *read_cached(struct file_system *self, enum path_query query,
                                             const char *path)
{
    static const struct string_list *(*const readers[])(struct arena *, const char *) = {
        [QUERY_NAMES] = read_names,
        [QUERY_LINES] = read_lines,
        [QUERY_REAL_PATH] = read_real_path,
        [QUERY_MEMBERS] = read_members};
    static const char unreadable;
    struct disk *disk = (struct disk *)self;
    struct lookup_key key = {.first = query,
                             .second = (uintptr_t)strings_intern(&disk->paths, path, strlen(path))};
    const void *result = lookup_get(&disk->cache, key);
    if (!result) {
        if (*path == '/')
            result = query < COUNT_OF(readers) ? readers[query](&disk->arena, path)
                                               : read_binary(&disk->arena, query, path);
        lookup_put(&disk->cache, key, (void *)(result ? result : &unreadable));
    }
    return result == &unreadable ? NULL : result;
}

static bool read_head(const char *path, struct file_head *head)
{
    size_t size;
    struct stat status;
    *head = (struct file_head){0};
    FILE *file = *path == '/' ? open_regular(path, SIZE_MAX, &size) : NULL;
    if (!file)
        return false;
    bool read = (fread(head->bytes, 1, sizeof head->bytes, file) || !size) &&
                fstat(fileno(file), &status) == 0;
    fclose(file);
    head->size = (int64_t)size;
    head->modified = read ? status.st_mtime : 0;
    return read;
}

static const struct trace *other_run(struct file_system *self)
{
    struct disk *disk = (struct disk *)self;
    if (disk->runs_path) {
        struct runs runs = runs_list(disk->runs_path);
        struct read_error error;
        for (size_t i = runs.count; runs.count > 1 && !disk->other_run && i-- > 0;)
            if (!path_below(runs.paths[i], disk->trace->processes[0]->file))
                disk->other_run = trace_read(runs.paths[i], &error);
        runs_free(&runs);
        disk->runs_path = NULL;
    }
    return disk->other_run;
}

static cJSON *ask(struct file_system *self, const cJSON *request, const char **why)
{
    return source_call(&((struct disk *)self)->arena, NULL, request, why);
}

struct findings diagnose_for_page(const struct analysis *analysis, const char *runs_path)
{
    struct findings findings = diagnose_for_patch(analysis, runs_path, NULL);
    findings_withhold_literals(&findings);
    return findings;
}

struct findings diagnose_for_patch(const struct analysis *analysis, const char *runs_path,
                                   const char *root)
{
    struct disk disk = {
        .file_system = {read_cached, read_head, other_run, ask, getenv("PATH")},
        .trace = analysis->trace,
        .runs_path = runs_path,
    };
    struct findings findings = findings_find(analysis, &disk.file_system);
    source_advice_add(&findings, root);
    trace_free(disk.other_run);
    strings_free(&disk.paths);
    lookup_free(&disk.cache);
    findings.quoted = disk.arena;
    return findings;
}

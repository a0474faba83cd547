#include "cli/diagnosis.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/entry_points.h"
#include "trace/read/reader.h"

enum {
    MOST_SOURCE_BYTES = 16 << 20
};

struct machine {
    struct file_system file_system; /* first, so that a pointer to it is one to the machine */
    const struct trace *trace;
    const char *runs_path;
    struct trace *other_run;
    struct strings paths;
    struct lookup answers;
    struct arena arena;
};

typedef const void *question(struct arena *arena, const char *path);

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

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool is_folder(DIR *folder, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

static const void *read_names(struct arena *arena, const char *path)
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
    if (count)
        qsort(names, count, sizeof *names, by_text);
    return list_of(arena, names, count);
}

/* A trace can name any path, so pipes and devices are not even opened. -1 on failure. */
static int open_regular(const char *path, size_t *size)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    *size = (size_t)status.st_size;
    return open(path, O_RDONLY | O_CLOEXEC);
}

static const void *read_lines(struct arena *arena, const char *path)
{
    size_t size, count = 0;
    int descriptor = open_regular(path, &size);
    if (descriptor < 0)
        return NULL;
    char *text = size <= MOST_SOURCE_BYTES ? arena_array(arena, size + 1, 1) : NULL;
    bool whole = text && read(descriptor, text, size) == (ssize_t)size;
    close(descriptor);
    if (!whole)
        return NULL;
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0)
        text += 3;
    const char **lines = NULL;
    for (char *line; (line = strsep(&text, "\n"));) {
        line[strcspn(line, "\r")] = '\0';
        APPEND(lines, count, line);
    }
    return list_of(arena, lines, count);
}

static const void *read_entry_points(struct arena *arena, const char *path)
{
    size_t size;
    int descriptor = open_regular(path, &size);
    if (descriptor < 0)
        return NULL;
    void *image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (image == MAP_FAILED)
        return NULL;
    struct entry_points found;
    bool readable = entry_points_read(image, size, arena, &found);
    munmap(image, size);
    if (found.count)
        qsort(found.names, found.count, sizeof *found.names, by_text);
    return readable ? list_of(arena, found.names, found.count) : NULL;
}

static const void *read_real_path(struct arena *arena, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? arena_printf(arena, "%s", real) : NULL;
}

static const void *ask_once(struct file_system *self, question *ask, const char *path)
{
    static const char unreadable;
    struct machine *machine = (struct machine *)self;
    struct lookup_key key = {.first = (uintptr_t)ask,
                             .second =
                                 (uintptr_t)strings_intern(&machine->paths, path, strlen(path))};
    const void *answer = lookup_get(&machine->answers, key);
    if (!answer) {
        answer = *path == '/' ? ask(&machine->arena, path) : NULL;
        lookup_put(&machine->answers, key, (void *)(answer ? answer : &unreadable));
    }
    return answer == &unreadable ? NULL : answer;
}

static const struct string_list *names_in(struct file_system *self, const char *folder)
{
    return ask_once(self, read_names, folder);
}

static const struct string_list *lines_of(struct file_system *self, const char *file)
{
    return ask_once(self, read_lines, file);
}

static const struct string_list *entry_points_of(struct file_system *self, const char *library)
{
    return ask_once(self, read_entry_points, library);
}

static const char *real_path(struct file_system *self, const char *path)
{
    return ask_once(self, read_real_path, path);
}

static const struct trace *other_run(struct file_system *self)
{
    struct machine *machine = (struct machine *)self;
    if (machine->runs_path) {
        struct runs runs = runs_list(machine->runs_path);
        struct read_error error;
        for (size_t i = runs.count; runs.count > 1 && !machine->other_run && i-- > 0;)
            if (!path_below(runs.paths[i], machine->trace->processes[0]->file))
                machine->other_run = trace_read(runs.paths[i], &error);
        runs_free(&runs);
        machine->runs_path = NULL;
    }
    return machine->other_run;
}

struct findings diagnose(const struct analysis *analysis, const char *runs_path)
{
    struct machine machine = {
        .file_system = {names_in, lines_of, entry_points_of, real_path, other_run},
        .trace = analysis->trace,
        .runs_path = runs_path,
    };
    struct findings findings = findings_find(analysis, &machine.file_system);
    trace_free(machine.other_run);
    strings_free(&machine.paths);
    lookup_free(&machine.answers);
    arena_free(&machine.arena);
    return findings;
}

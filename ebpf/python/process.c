#include "ebpf/python/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "trace/write/labels.h"

static FILE *open_entry(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return fopen(path, "re");
}

/* start-end permissions offset device inode path */
static struct mapping *parse_mapping(char *line, struct arena *arena)
{
    char *at, *path = strchr(line, '/');
    struct mapping mapping = {.start = strtoull(line, &at, 16)};
    mapping.end = strtoull(at + 1, &at, 16);
    if (!path || at[3] != 'x')
        return NULL;
    mapping.offset = strtoull(at + strlen(" r-xp"), NULL, 16);
    mapping.path = arena_printf(arena, "%.*s", (int)strcspn(path, "\n"), path);
    return memcpy(arena_bytes(arena, sizeof mapping), &mapping, sizeof mapping);
}

const struct mapping *process_mappings(pid_t pid, struct arena *arena)
{
    FILE *maps = open_entry(pid, "maps");
    if (!maps)
        return NULL;
    const struct mapping *first = NULL, **link = &first;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, maps) > 0;) {
        struct mapping *mapping = parse_mapping(line, arena);
        if (mapping) {
            *link = mapping;
            link = &mapping->next;
        }
    }
    free(line);
    fclose(maps);
    errno = 0;
    return first;
}

/* Opening a device can have effects, and a process can map one. */
static int open_regular(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

int process_open_mapping(pid_t pid, const struct mapping *mapping)
{
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
             mapping->end);
    int file = open_regular(path);
    snprintf(path, sizeof path, "/proc/%d/root%s", pid, mapping->path);
    return file >= 0 ? file : open_regular(path);
}

const char *process_link(pid_t pid, const char *name, struct arena *arena)
{
    char target[PATH_MAX];
    ssize_t length = readlink(arena_printf(arena, "/proc/%d/%s", pid, name), target, sizeof target);
    return length > 0 ? arena_printf(arena, "%.*s", (int)length, target) : NULL;
}

static const char **read_words(pid_t pid, const char *name, struct arena *arena)
{
    const char **words = NULL;
    size_t count = 0;
    char *word = NULL;
    FILE *file = open_entry(pid, name);
    for (size_t size = 0; file && getdelim(&word, &size, '\0', file) > 0;)
        ARENA_APPEND(arena, words, count, arena_printf(arena, "%s", word));
    ARENA_APPEND(arena, words, count, NULL);
    free(word);
    if (file)
        fclose(file);
    return words;
}

const char **process_arguments(pid_t pid, struct arena *arena)
{
    return read_words(pid, "cmdline", arena);
}

const char **process_environment(pid_t pid, struct arena *arena)
{
    return read_words(pid, "environ", arena);
}

const char *process_variable(pid_t pid, const char *name, struct arena *arena)
{
    size_t length = strlen(name);
    for (const char **word = process_environment(pid, arena); *word; word++)
        if (strncmp(*word, name, length) == 0 && (*word)[length] == '=')
            return *word + length + 1;
    return NULL;
}

const char *process_labels(pid_t pid, struct arena *arena)
{
    const char *given = getenv(LABELS_VARIABLE) ?: "";
    const char *both =
        arena_printf(arena, "%s,%s", process_variable(pid, LABELS_VARIABLE, arena) ?: "", given);
    return labels_are_valid(both) ? both : given;
}

int process_open_exit(pid_t pid)
{
    return (int)syscall(__NR_pidfd_open, pid, 0);
}

long process_status(pid_t pid, const char *label)
{
    FILE *file = open_entry(pid, "status");
    if (!file)
        return -1;
    long value = -1;
    char line[256];
    while (value < 0 && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            value = strtol(line + strlen(label), NULL, 10);
    fclose(file);
    return value;
}

size_t process_read_some(pid_t pid, uint64_t address, void *buffer, size_t length)
{
    struct iovec here = {buffer, length}, there = {(void *)address, length};
    ssize_t count = process_vm_readv(pid, &here, 1, &there, 1, 0);
    return count > 0 ? (size_t)count : 0;
}

bool process_write(pid_t pid, uint64_t address, const void *bytes, size_t length)
{
    struct iovec here = {(void *)bytes, length}, there = {(void *)address, length};
    return process_vm_writev(pid, &here, 1, &there, 1, 0) == (ssize_t)length;
}

uint64_t process_word(pid_t pid, uint64_t address)
{
    uint64_t word;
    return process_read_some(pid, address, &word, sizeof word) == sizeof word ? word : 0;
}

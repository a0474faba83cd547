#include "cli/run/destination.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "base/paths.h"
#include "base/sudo.h"
#include "trace/schema.h"
#include "trace/write/trace_file.h"

static const char *absolute_path(const char *path)
{
    char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);
    path = arena_printf(command_arena, "%s%s%s", here ? here : "", here ? "/" : "", path);
    free(here);
    return path;
}

const char *temporary_root(void)
{
    const char *root = getenv("TMPDIR");
    return absolute_path(root && *root ? root : P_tmpdir);
}

const char *temporary_directory(const char *parent)
{
    char *path = arena_printf(command_arena, "%s/importtrace-XXXXXX", parent);
    if (mkdtemp(path))
        return arena_printf(command_arena, "%s/", path);
    fail("cannot create a directory in %s: %s; set TMPDIR", parent, strerror(errno));
    return NULL;
}

static bool make_temporary(void *pattern)
{
    return mkdtemp(pattern) != NULL;
}

const char *temporary_trace_directory(void)
{
    char *path = arena_printf(command_arena, "%s/importtrace-XXXXXX", temporary_root());
    return as_sudo_user(make_temporary, path) ? arena_printf(command_arena, "%s/", path)
                                              : temporary_directory(temporary_root());
}

/* The names that trace_file_create gives: the file itself, or its stem with "-PID.json".
 * Earlier ones may have been compressed since. */
static bool is_trace_name(const struct destination *destination, const char *name)
{
    const char *base = destination->directory ? META_HEADER : basename(destination->shown);
    size_t stem = strlen(base), suffix = strlen(".json");
    if (stem > suffix && strcmp(base + stem - suffix, ".json") == 0)
        stem -= suffix;
    if (!destination->directory && strcmp(name, base) == 0)
        return true;
    if (strncmp(name, base, stem) != 0 || name[stem] != '-')
        return false;
    size_t digits = strspn(name + stem + 1, "-0123456789");
    return digits && TEXT_IS_ONE_OF(name + stem + 1 + digits, ".json", ".json.gz");
}

/* False unless it is a file with something in it. An inode is reused, so its birth is in the key.
 */
static bool identify(const char *path, struct lookup_key *key)
{
#ifdef STATX_BTIME
    struct statx status = {0};
    statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, &status);
    *key = (struct lookup_key){status.stx_ino, (uintptr_t)status.stx_btime.tv_sec,
                               status.stx_btime.tv_nsec};
    return S_ISREG(status.stx_mode) && status.stx_size;
#else
    /* musl before 1.2.5 cannot tell a file's birth. A finished trace's last write is as good. */
    struct stat status = {0};
    stat(path, &status);
    *key = (struct lookup_key){status.st_ino, (uintptr_t)status.st_mtim.tv_sec,
                               (uintptr_t)status.st_mtim.tv_nsec};
    return S_ISREG(status.st_mode) && status.st_size;
#endif
}

/* Files are told apart by identity, because the recorder renames a trace that is in its way. */
void destination_scan(struct destination *destination, bool before)
{
    int length = (int)(basename(destination->shown) - destination->shown);
    const char *folder = arena_printf(command_arena, "%.*s", length, destination->shown);
    struct dirent **entries = NULL;
    int count = scandir(length ? folder : ".", &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        const char *path = is_trace_name(destination, entries[i]->d_name)
                               ? arena_printf(command_arena, "%s%s", folder, entries[i]->d_name)
                               : NULL;
        free(entries[i]);
        struct lookup_key key;
        if (!path || !identify(path, &key))
            continue;
        if (before)
            lookup_put(&destination->earlier, key, destination);
        else if (lookup_get(&destination->earlier, key))
            ARENA_APPEND(command_arena, destination->earlier_files, destination->earlier_count,
                         path);
        else
            ARENA_APPEND(command_arena, destination->files, destination->file_count, path);
    }
    free(entries);
}

/* The recorder would refuse it too, but only once the command is running. */
static const char *check_existing(const char *path)
{
    const char *refusal = trace_file_refusal(path);
    if (refusal)
        return refusal;
    FILE *file = fopen(path, "r+e");
    if (!file)
        return strerror(errno);
    char start[256] = "";
    bool usable = !fread(start, 1, sizeof start - 1, file) || strstr(start, "\"" META_HEADER "\"");
    fclose(file);
    return usable ? NULL : "it exists and is not a trace";
}

static const char *try_writing(const char *path)
{
    struct trace_file trial;
    const char *problem = trace_file_create(&trial, path, getpid(), CLAIM_SIBLING_ONLY);
    if (!problem) {
        unlink(trial.path);
        trace_file_close(&trial);
    }
    return problem;
}

static bool can_write(void *path)
{
    return !try_writing(path);
}

bool destination_prepare(struct destination *destination, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0, slash = !*basename(path);
    lookup_free(&destination->earlier);
    *destination = (struct destination){.directory = slash || (exists && S_ISDIR(status.st_mode))};
    destination->shown =
        arena_printf(command_arena, "%s%s", path, destination->directory && !slash ? "/" : "");
    destination->absolute = absolute_path(destination->shown);
    const char *problem = exists && !destination->directory ? check_existing(path) : NULL;
    /* Trying to write creates the folders. Under sudo, try as the user first, so that they own
     * every folder that they could have made themselves. */
    if (!problem && !as_sudo_user(can_write, (void *)destination->absolute))
        problem = try_writing(destination->absolute);
    if (problem)
        fail("cannot write %s: %s", path, problem);
    else
        destination_scan(destination, true);
    return !problem;
}

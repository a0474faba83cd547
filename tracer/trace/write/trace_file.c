#include "trace/write/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/schema.h"
#include "trace/write/identity.h"

enum {
    PRIVATE_FILE = 0600,
    PRIVATE_DIRECTORY = 0700,
    MOST_NAME_ATTEMPTS = 10000
};

/* O_EXCL refuses symlinks too, so a planted link cannot redirect a generated name. */
static int create_new(int folder, const char *path)
{
    const char *name = folder == AT_FDCWD ? path : basename(path);
    return openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE);
}

static void create_parents(const char *path)
{
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%s", path);
    for (char *slash = strchr(parent + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parent, PRIVATE_DIRECTORY);
        *slash = '/';
    }
}

static size_t stem_length(const char *base)
{
    size_t stem = strlen(base);
    if (stem > strlen(".json") && strcmp(base + stem - strlen(".json"), ".json") == 0)
        stem -= strlen(".json");
    return stem;
}

/* Creates STEM-PID.json, or STEM-PID-2.json and so on, where `base` is STEM or STEM.json. */
static int create_numbered(int folder, char path[PATH_MAX], const char *base, pid_t pid)
{
    size_t stem = stem_length(base);
    for (int attempt = 1; attempt <= MOST_NAME_ATTEMPTS; attempt++) {
        char suffix[16] = "";
        if (attempt > 1)
            snprintf(suffix, sizeof suffix, "-%d", attempt);
        if (snprintf(path, PATH_MAX, "%.*s-%d%s.json", (int)stem, base, pid, suffix) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int number = create_new(folder, path);
        if (number >= 0 || errno != EEXIST)
            return number;
    }
    return -1;
}

/* The pid in a trace's header, or 0 if the file is something else. */
static pid_t owner_of(int number, char identity[IDENTITY_BYTES])
{
    char start[512] = "";
    if (pread(number, start, sizeof start - 1, 0) <= 0 || !strstr(start, "\"" META_HEADER "\""))
        return 0;
    const char *named = strstr(start, "\"identity\":\"");
    if (named)
        sscanf(named, "\"identity\":\"%63[0-9:]", identity);
    const char *pid = strstr(start, "\"pid\":");
    return pid ? (pid_t)strtol(pid + strlen("\"pid\":"), NULL, 10) : 0;
}

/* Compares identities too, since another process may have the pid by now. Each new container reuses
 * the same pids. */
static bool is_alive(pid_t pid, const char *identity)
{
    if (kill(pid, 0) != 0 && errno != EPERM)
        return false;
    struct identity now = identity_of(pid);
    return !*identity || !*now.own || strcmp(identity, now.own) == 0;
}

static bool move_aside(const char *target, pid_t owner)
{
    char sibling[PATH_MAX];
    int placeholder = create_numbered(AT_FDCWD, sibling, target, owner);
    if (placeholder < 0)
        return false;
    close(placeholder);
    if (rename(target, sibling) == 0)
        return true;
    unlink(sibling);
    return false;
}

static bool still_named(const char *path, const struct stat *opened)
{
    struct stat named;
    return stat(path, &named) == 0 && named.st_ino == opened->st_ino;
}

const char *trace_file_refusal(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    /* Do not even open a special file: closing a FIFO again would give its reader an end of
     * file. */
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";
    return descriptor_is_redirected_to(&status) ? "it is the program's own input or output" : NULL;
}

/* Opens `path` as ours. Gives -1 and no `*problem` if another process has the better claim. */
static int claim_named(const char *path, enum claim claim, const char **problem)
{
    *problem = trace_file_refusal(path);
    if (*problem)
        return -1;
    bool is_default = claim == CLAIM_DEFAULT_NAME;
    int number = is_default ? create_new(AT_FDCWD, path) : -1;
    bool may_be_empty = !is_default || number >= 0;
    if (number < 0)
        number = open(path,
                      O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY |
                          (is_default ? O_NOFOLLOW : 0),
                      PRIVATE_FILE);
    if (number < 0) {
        *problem = is_default && errno == ELOOP ? "it is a symbolic link" : strerror(errno);
        return -1;
    }
    /* The lock lasts as long as its holder records, and settles races between starting processes.
     */
    bool taken = flock(number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    struct stat status;
    if (fstat(number, &status) != 0 || !S_ISREG(status.st_mode)) {
        *problem = "it is not a regular file";
    } else if (!taken && still_named(path, &status)) {
        if (status.st_size == 0 && may_be_empty) {
            fchmod(number, PRIVATE_FILE);
            return number;
        }
        char identity[IDENTITY_BYTES] = "", target[PATH_MAX];
        pid_t owner = owner_of(number, identity);
        if (owner <= 0) {
            *problem = "it exists and is not a trace";
        } else if ((claim != CLAIM_IF_ENDED || !is_alive(owner, identity)) &&
                   (is_default || realpath(path, target)) &&
                   move_aside(is_default ? path : target, owner)) {
            /* A link that the user named has stayed where it is: the trace behind it has moved. */
            close(number);
            return claim_named(path, claim, problem);
        }
    }
    close(number);
    return -1;
}

/* Without its final slash, with which the open would follow a link. */
static int open_default_folder(const char *destination)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s", (int)strlen(destination) - 1, destination);
    return open(name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static bool names_directory(const char *destination, enum claim claim)
{
    struct stat status;
    return destination[strlen(destination) - 1] == '/' ||
           (claim != CLAIM_DEFAULT_NAME && stat(destination, &status) == 0 &&
            S_ISDIR(status.st_mode));
}

bool trace_file_exists_for(const char *destination, pid_t pid)
{
    char path[PATH_MAX];
    int length = names_directory(destination, CLAIM_SIBLING_ONLY)
                     ? snprintf(path, sizeof path, "%s/importtrace-%d.json", destination, pid)
                     : snprintf(path, sizeof path, "%.*s-%d.json", (int)stem_length(destination),
                                destination, pid);
    return length < PATH_MAX && access(path, F_OK) == 0;
}

const char *trace_file_create(struct trace_file *file, const char *destination, pid_t pid,
                              enum claim claim)
{
    *file = (struct trace_file){0};
    if (!*destination)
        return strerror(ENOENT);
    bool directory = names_directory(destination, claim);
    const char *slash = destination[strlen(destination) - 1] == '/' ? "" : "/";
    char base[PATH_MAX];
    if (snprintf(base, sizeof base, "%s%s%s", destination, directory ? slash : "",
                 directory ? "importtrace" : "") >= PATH_MAX)
        return strerror(ENAMETOOLONG);
    if (directory)
        create_parents(base);

    int number = -1;
    const char *problem = NULL;
    memcpy(file->path, base, sizeof base);
    if (!directory && claim != CLAIM_SIBLING_ONLY)
        number = claim_named(base, claim, &problem);
    if (problem)
        return problem;
    int folder =
        directory && claim == CLAIM_DEFAULT_NAME ? open_default_folder(destination) : AT_FDCWD;
    if (folder == -1)
        return errno == ENOTDIR ? "it is a symbolic link or a file" : strerror(errno);
    if (number < 0)
        number = create_numbered(folder, file->path, base, pid);
    problem = number < 0 ? strerror(errno) : NULL;
    if (folder != AT_FDCWD)
        close(folder);
    if (problem)
        return problem;
    descriptor_adopt(&file->descriptor, number);
    return NULL;
}

/* Daemons close every descriptor. The file is still ours, so take it up again by name. */
static bool open_again(struct trace_file *file)
{
    int number = open(file->path, O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (number < 0)
        return false;
    struct descriptor reopened;
    descriptor_adopt(&reopened, number);
    if (reopened.device != file->descriptor.device || reopened.inode != file->descriptor.inode) {
        descriptor_close(&reopened);
        return false;
    }
    file->descriptor = reopened;
    return true;
}

static bool reopen(struct trace_file *file, off_t *size)
{
    if (!open_again(file))
        return false;
    flock(file->descriptor.number, LOCK_EX | LOCK_NB);
    return descriptor_is_ours(&file->descriptor, size);
}

bool trace_file_keep_open(struct trace_file *file)
{
    off_t size;
    return descriptor_is_ours(&file->descriptor, &size) || reopen(file, &size);
}

void trace_file_leave_lock(struct trace_file *file)
{
    struct descriptor locked = file->descriptor;
    off_t size;
    bool was_open = descriptor_is_ours(&locked, &size);
    if (open_again(file) && was_open)
        descriptor_close(&locked);
}

static const char *verify(struct trace_file *file)
{
    off_t size;
    if (!descriptor_is_ours(&file->descriptor, &size) && !reopen(file, &size))
        return "the program closed its descriptor, and the file cannot be opened again";
    return size == file->size ? NULL : "something else changed the file";
}

/* Writing past the limit raises SIGXFSZ. Python ignores that, but programs can undo it. */
static bool exceeds_size_limit(off_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)size > limit.rlim_cur;
}

const char *trace_file_append(struct trace_file *file, const char *bytes, size_t length)
{
    const char *problem = verify(file);
    if (problem)
        return problem;
    if (exceeds_size_limit(file->size + (off_t)length))
        return strerror(EFBIG);
    while (length > 0) {
        ssize_t written = pwrite(file->descriptor.number, bytes, length, file->size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return strerror(written < 0 ? errno : ENOSPC);
        bytes += written;
        length -= (size_t)written;
        file->size += written;
    }
    return NULL;
}

const char *trace_file_shorten(struct trace_file *file, off_t size)
{
    const char *problem = verify(file);
    if (problem)
        return problem;
    if (ftruncate(file->descriptor.number, size) != 0)
        return strerror(errno);
    file->size = size;
    return NULL;
}

void trace_file_close(struct trace_file *file)
{
    descriptor_close(&file->descriptor);
}

#include "trace/write/descriptor.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* The kernel's first descriptor table has 64 slots. Growing it stalls a threaded process for
 * milliseconds, but a low number would shift those the program gets, so pay that once. */
enum {
    PREFERRED_NUMBER = 1000,
    ROOM_BELOW_LIMIT = 8
};

static int lowest_number_out_of_the_way(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
        limit.rlim_cur < PREFERRED_NUMBER + ROOM_BELOW_LIMIT)
        return (int)limit.rlim_cur - ROOM_BELOW_LIMIT;
    return PREFERRED_NUMBER;
}

/* Prefers statx, which need not ask for the file's times. From Linux 6.13, asking for them makes
 * the next write record exact times in the journal, which is slow. fstat is for sandboxes that
 * refuse statx. */
static bool read_status(int number, struct stat *status)
{
#ifdef STATX_INO
    struct statx brief;
    if (statx(number, "", AT_EMPTY_PATH, STATX_INO | STATX_SIZE, &brief) == 0) {
        status->st_dev = makedev(brief.stx_dev_major, brief.stx_dev_minor);
        status->st_ino = brief.stx_ino;
        status->st_size = (off_t)brief.stx_size;
        return true;
    }
#endif
    return fstat(number, status) == 0;
}

void descriptor_adopt(struct descriptor *descriptor, int number)
{
    int moved = fcntl(number, F_DUPFD_CLOEXEC, lowest_number_out_of_the_way());
    if (moved >= 0) {
        close(number);
        number = moved;
    }
    struct stat status = {0};
    read_status(number, &status);
    *descriptor = (struct descriptor){true, number, status.st_dev, status.st_ino};
}

bool descriptor_is_ours(const struct descriptor *descriptor, off_t *size)
{
    struct stat status;
    if (!descriptor->open || !read_status(descriptor->number, &status))
        return false;
    *size = status.st_size;
    return status.st_dev == descriptor->device && status.st_ino == descriptor->inode;
}

void descriptor_close(struct descriptor *descriptor)
{
    off_t size;
    if (descriptor_is_ours(descriptor, &size))
        close(descriptor->number);
    descriptor->open = false;
}

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* Whether descriptor `number` is this file, and was inherited. Descriptors that Python opens itself
 * are close-on-exec, so a temporary file that the program made for the trace does not count. */
static bool is_inherited_as(int number, const struct stat *file)
{
    struct stat status;
    return fstat(number, &status) == 0 && is_same_file(&status, file) &&
           !(fcntl(number, F_GETFD) & FD_CLOEXEC);
}

static bool is_inherited(const struct stat *file)
{
    bool found = is_inherited_as(STDOUT_FILENO, file) || is_inherited_as(STDERR_FILENO, file);
    DIR *numbers = opendir("/proc/self/fd");
    if (!numbers)
        return found;
    for (struct dirent *entry; !found && (entry = readdir(numbers));)
        found = is_inherited_as((int)strtol(entry->d_name, NULL, 10), file);
    closedir(numbers);
    return found;
}

static pid_t parent_of(pid_t pid)
{
    char path[32], fields[128] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int number = open(path, O_RDONLY | O_CLOEXEC);
    if (number < 0)
        return 0;
    const char *name_end =
        read(number, fields, sizeof fields - 1) > 0 ? strrchr(fields, ')') : NULL;
    close(number);
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

static bool is_output_of(pid_t pid, const struct stat *file)
{
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++) {
        char path[32];
        struct stat status;
        snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, number);
        if (stat(path, &status) == 0 && is_same_file(&status, file))
            return true;
    }
    return false;
}

bool descriptor_is_redirected_to(const struct stat *file)
{
    /* A child inherits the trace's path, but its own output may go to a pipe, so look at its
     * ancestors' output too. Only an empty file needs this: the contents of any other show whether
     * it is a trace. */
    for (pid_t pid = getppid(); file->st_size == 0 && pid > 1; pid = parent_of(pid))
        if (is_output_of(pid, file))
            return true;
    return is_inherited(file);
}

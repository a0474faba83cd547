#include "trace/write/descriptor.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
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

void descriptor_adopt(struct descriptor *descriptor, int number)
{
    int moved = fcntl(number, F_DUPFD_CLOEXEC, lowest_number_out_of_the_way());
    if (moved >= 0) {
        close(number);
        number = moved;
    }
    struct stat status = {0};
    fstat(number, &status);
    *descriptor = (struct descriptor){true, number, status.st_dev, status.st_ino};
}

bool descriptor_is_ours(const struct descriptor *descriptor, off_t *size)
{
    struct stat status;
    if (!descriptor->open || fstat(descriptor->number, &status) != 0)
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

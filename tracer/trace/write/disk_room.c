#include "trace/write/disk_room.h"

#include <sys/statvfs.h>

enum {
    RESERVED_BYTES = 256 * 1024 * 1024,
    RESERVED_PERCENT = 5
};

uint64_t disk_room(int descriptor)
{
    struct statvfs disk;
    /* Some file systems, such as ramfs, report no size. */
    if (fstatvfs(descriptor, &disk) != 0 || !disk.f_blocks)
        return UINT64_MAX;
    uint64_t available = (uint64_t)disk.f_bavail * disk.f_frsize;
    uint64_t share = (uint64_t)disk.f_blocks * disk.f_frsize / 100 * RESERVED_PERCENT;
    uint64_t reserved = share < RESERVED_BYTES ? share : RESERVED_BYTES;
    return available > reserved ? available - reserved : 0;
}

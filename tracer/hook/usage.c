#include "hook/usage.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "trace/write/descriptor.h"

static struct descriptor statm;

static int64_t resident_kb(void)
{
    off_t size;
    if (!descriptor_is_ours(&statm, &size)) {
        int number = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
        if (number < 0)
            return -1;
        descriptor_adopt(&statm, number);
    }
    char fields[128];
    ssize_t length = pread(statm.number, fields, sizeof fields - 1, 0);
    fields[length > 0 ? length : 0] = '\0';
    const char *resident_pages = strchr(fields, ' ');
    return resident_pages ? strtoll(resident_pages, NULL, 10) * (getpagesize() / 1024) : -1;
}

struct usage usage_now(void)
{
    struct timespec cpu = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    return (struct usage){(uint64_t)cpu.tv_sec * 1000000000 + (uint64_t)cpu.tv_nsec, resident_kb()};
}

void usage_close(void)
{
    descriptor_close(&statm);
}

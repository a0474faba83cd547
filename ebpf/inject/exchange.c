#include "ebpf/inject/exchange.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ebpf/python/process.h"

enum {
    AS_FOLDER = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC
};

bool exchange_open(struct exchange *exchange, pid_t pid)
{
    char tmp[64];
    uint64_t random = 0;
    snprintf(tmp, sizeof tmp, "/proc/%d/root/tmp", pid);
    *exchange = (struct exchange){
        .parent = open(tmp, AS_FOLDER), .folder = -1, .owner = (uid_t)process_status(pid, "Uid:")};
    if (exchange->parent < 0 || getrandom(&random, sizeof random, 0) < 0)
        return false;
    snprintf(exchange->path, sizeof exchange->path, "/tmp/importtrace-%016" PRIx64, random);
    if (mkdirat(exchange->parent, basename(exchange->path), 0700) != 0)
        return false;
    exchange->folder = openat(exchange->parent, basename(exchange->path), AS_FOLDER);
    return exchange->folder >= 0 && fchown(exchange->folder, exchange->owner, (gid_t)-1) == 0;
}

bool exchange_put(const struct exchange *exchange, const char *name, const char *text)
{
    int file = openat(exchange->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    bool written = dprintf(file, "%s", text) >= 0 && fchown(file, exchange->owner, (gid_t)-1) == 0;
    close(file);
    return written;
}

int exchange_get(const struct exchange *exchange, const char *name)
{
    struct stat status;
    int file = openat(exchange->folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0 ||
        (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == exchange->owner))
        return file;
    close(file);
    return -1;
}

bool exchange_remove(const struct exchange *exchange, const char *const *names)
{
    for (; *names; names++)
        unlinkat(exchange->folder, *names, 0);
    return unlinkat(exchange->parent, basename(exchange->path), AT_REMOVEDIR) == 0;
}

void exchange_close(struct exchange *exchange)
{
    close(exchange->folder);
    close(exchange->parent);
}

#include "trace/write/unrecorded.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* An abstract name, from an FNV-1a hash, since a path may not fit. */
static struct sockaddr_un address_of(const char *destination)
{
    uint64_t hash = 0xCBF29CE484222325;
    for (; *destination; destination++)
        hash = (hash ^ (unsigned char)*destination) * 0x100000001B3;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "importtrace-%" PRIx64, hash);
    return address;
}

void unrecorded_report(const char *destination)
{
    struct sockaddr_un address = address_of(destination);
    pid_t pid = getpid();
    int sender = new_socket();
    if (sender < 0)
        return;
    sendto(sender, &pid, sizeof pid, MSG_NOSIGNAL, (struct sockaddr *)&address, sizeof address);
    close(sender);
}

int unrecorded_listen(const char *destination)
{
    struct sockaddr_un address = address_of(destination);
    int listener = new_socket();
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) == 0)
        return listener;
    close(listener);
    return -1;
}

struct unrecorded unrecorded_collect(int listener)
{
    struct unrecorded found = {0};
    if (listener < 0)
        return found;
    shutdown(listener, SHUT_RD);
    for (pid_t pid; recv(listener, &pid, sizeof pid, 0) == sizeof pid;)
        if (!found.count++)
            found.pid = pid;
    close(listener);
    return found;
}

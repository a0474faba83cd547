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

void unrecorded_report(const char *destination, const char *problem)
{
    struct sockaddr_un address = address_of(destination);
    struct unrecorded report = {.pid = getpid()};
    snprintf(report.problem, sizeof report.problem, "%s", problem);
    int sender = new_socket();
    if (sender < 0)
        return;
    sendto(sender, &report, sizeof report, MSG_NOSIGNAL, (struct sockaddr *)&address,
           sizeof address);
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

bool unrecorded_next(int listener, struct unrecorded *report)
{
    if (listener < 0)
        return false;
    shutdown(listener, SHUT_RD);
    /* The recorder of an earlier release sends only its pid. */
    *report = (struct unrecorded){.problem = "the cause is not known"};
    if (recv(listener, report, sizeof *report, 0) < (ssize_t)sizeof report->pid) {
        close(listener);
        return false;
    }
    /* Any process may have sent it. */
    report->problem[sizeof report->problem - 1] = '\0';
    for (char *at = report->problem; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            *at = '?';
    return true;
}

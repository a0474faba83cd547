/* A private folder in a process's own /tmp, which may be a container's, for passing files to and
 * fro. The process can put anything there, so no link is followed. */
#ifndef IMPORTTRACE_EBPF_EXCHANGE_H
#define IMPORTTRACE_EBPF_EXCHANGE_H

#include <stdbool.h>
#include <sys/types.h>

struct exchange {
    int parent, folder;
    uid_t owner;
    char path[64]; /* as the process sees it */
};

/* These two set errno if they fail. */
bool exchange_open(struct exchange *exchange, pid_t pid);
bool exchange_put(const struct exchange *exchange, const char *name, const char *text);

/* Opens a regular file of the process's user for reading, or gives -1. */
int exchange_get(const struct exchange *exchange, const char *name);

/* Removes the files in `names`, which ends in NULL, then the folder. False if others remain. */
bool exchange_remove(const struct exchange *exchange, const char *const *names);

void exchange_close(struct exchange *exchange);

#endif

#include "trace/write/identity.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel's PF_ flags. */
enum {
    FLAG_EXITING = 0x4,
    FLAG_FORKED_WITHOUT_EXEC = 0x40
};

struct process_stat {
    pid_t pid, parent; /* as /proc numbers them */
    const char *started;
    bool has_ended, has_execed;
    char fields[512];
};

/* A `pid` of 0 is this process. */
static bool read_proc(pid_t pid, const char *name, char *text, size_t size)
{
    char path[48];
    if (pid)
        snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    else
        snprintf(path, sizeof path, "/proc/self/%s", name);
    int number = open(path, O_RDONLY | O_CLOEXEC);
    if (number < 0)
        return false;
    ssize_t length = read(number, text, size - 1);
    close(number);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static bool read_stat(pid_t pid, struct process_stat *stat)
{
    enum {
        FIELDS_FROM_NAME_TO_FLAGS = 7,
        FIELDS_FROM_NAME_TO_THREADS = 18,
        FIELDS_FROM_NAME_TO_START = 20
    };
    char *at = read_proc(pid, "stat", stat->fields, sizeof stat->fields)
                   ? strrchr(stat->fields, ')')
                   : NULL;
    if (!at)
        return false;
    stat->pid = (pid_t)strtol(stat->fields, NULL, 10);
    stat->parent = (pid_t)strtol(at + strlen(") S"), NULL, 10);
    unsigned long flags = 0, threads = 0;
    for (int i = 1; i <= FIELDS_FROM_NAME_TO_START && (at = strchr(at + 1, ' ')); i++) {
        if (i == FIELDS_FROM_NAME_TO_FLAGS)
            flags = strtoul(at, NULL, 10);
        if (i == FIELDS_FROM_NAME_TO_THREADS)
            threads = strtoul(at, NULL, 10);
    }
    stat->has_ended = flags & FLAG_EXITING && threads <= 1;
    stat->has_execed = !(flags & FLAG_FORKED_WITHOUT_EXEC);
    stat->started = at;
    return at != NULL;
}

static void format_identity(char out[IDENTITY_BYTES], pid_t pid, const struct process_stat *process)
{
    struct stat namespace = {0};
    stat("/proc/self/ns/pid", &namespace);
    snprintf(out, IDENTITY_BYTES, "%llu:%d:%llu", (unsigned long long)namespace.st_ino, pid,
             strtoull(process->started, NULL, 10));
}

static void read_both_pids(pid_t pid, struct identity *identity)
{
    char status[2048];
    char *at = read_proc(pid, "status", status, sizeof status) ? strstr(status, "\nNSpid:") : NULL;
    if (!at)
        return;
    pid_t outermost = (pid_t)strtol(at + strlen("\nNSpid:"), &at, 10), innermost = outermost;
    while (*at == '\t')
        innermost = (pid_t)strtol(at, &at, 10);
    if (innermost != outermost) {
        identity->host_pid = outermost;
        identity->namespace_pid = innermost;
    }
}

struct identity identity_of(pid_t pid)
{
    struct identity identity = {0};
    struct process_stat process, parent;
    bool is_self = pid == getpid();
    if (!read_stat(0, &process))
        return identity;
    /* If /proc belongs to another PID namespace, `pid` would name a different process there. */
    if (!is_self && (process.pid != getpid() || !read_stat(pid, &process)))
        return identity;
    format_identity(identity.own, pid, &process);
    identity.died_before_exec = process.has_ended && !process.has_execed;
    if (process.parent && read_stat(process.parent, &parent))
        format_identity(identity.parent, is_self ? getppid() : process.parent, &parent);
    read_both_pids(is_self ? 0 : pid, &identity);
    return identity;
}

enum liveness identity_liveness(const char *identity)
{
    const char *colon = identity ? strchr(identity, ':') : NULL;
    pid_t pid = colon ? (pid_t)strtol(colon + 1, NULL, 10) : 0;
    struct process_stat process;
    if (pid <= 0 || !read_stat(pid, &process) || process.has_ended)
        return LIVENESS_GONE;
    char now[IDENTITY_BYTES];
    format_identity(now, pid, &process);
    if (strcmp(now, identity) != 0)
        return LIVENESS_GONE;
    return process.has_execed ? LIVENESS_AFTER_EXEC : LIVENESS_FORKED;
}

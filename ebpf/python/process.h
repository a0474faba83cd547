/* Another process, as /proc and the kernel show it. Results live in the arena. */
#ifndef IMPORTTRACE_EBPF_PROCESS_H
#define IMPORTTRACE_EBPF_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/memory.h"

/* Code that is mapped from a file. */
struct mapping {
    uint64_t start, end, offset;
    const char *path; /* in the process's own mount namespace */
    const struct mapping *next;
};

/* In order of address. NULL with errno set if they cannot be read, or zero if there are none. */
const struct mapping *process_mappings(pid_t pid, struct arena *arena);

/* Opens the very file that is mapped, even if it was deleted or is in a container. Else -1. */
int process_open_mapping(pid_t pid, const struct mapping *mapping);

/* The target of a link such as "exe" or "cwd", or NULL. */
const char *process_link(pid_t pid, const char *name, struct arena *arena);

/* Its command line. The list ends in NULL. */
const char **process_arguments(pid_t pid, struct arena *arena);

/* The environment that it started with. The list ends in NULL. */
const char **process_environment(pid_t pid, struct arena *arena);

/* From the environment that it started with, or NULL. */
const char *process_variable(pid_t pid, const char *name, struct arena *arena);

/* Its own labels if they are valid, and then the tracer's, which therefore win. */
const char *process_labels(pid_t pid, struct arena *arena);

/* A descriptor that becomes readable when it exits, or -1. */
int process_open_exit(pid_t pid);

/* The first number after a label such as "PPid:" in its status, or -1. */
long process_status(pid_t pid, const char *label);

/* Returns how many bytes could be read. */
size_t process_read_some(pid_t pid, uint64_t address, void *buffer, size_t length);

/* For --inject alone. Sets errno if it fails. */
bool process_write(pid_t pid, uint64_t address, const void *bytes, size_t length);

/* 0 if it cannot be read. */
uint64_t process_word(pid_t pid, uint64_t address);

#endif

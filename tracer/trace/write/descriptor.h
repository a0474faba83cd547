/* A file descriptor kept inside a program that may close or reuse it at any time. */
#ifndef IMPORTTRACE_TRACE_WRITE_DESCRIPTOR_H
#define IMPORTTRACE_TRACE_WRITE_DESCRIPTOR_H

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

struct descriptor {
    bool open;
    int number;
    dev_t device;
    ino_t inode;
};

/* Takes over `number` and moves it far above the ones the program will be handed. */
void descriptor_adopt(struct descriptor *descriptor, int number);

/* Whether the number still stands for the adopted file. If so, stores its size. */
bool descriptor_is_ours(const struct descriptor *descriptor, off_t *size);

/* Closes it, unless the number has become the program's. */
void descriptor_close(struct descriptor *descriptor);

/* Whether the file is open on a descriptor that this process could have inherited, or is the still
 * empty output of one of its ancestors. */
bool descriptor_is_redirected_to(const struct stat *file);

#endif

/* Reads the objects of a running interpreter without stopping it. What cannot be read is 0 or NULL.
 */
#ifndef IMPORTTRACE_EBPF_REMOTE_H
#define IMPORTTRACE_EBPF_REMOTE_H

#include "ebpf/python/locate.h"

struct remote {
    pid_t pid;
    const struct layout *layout;
    uint64_t runtime;
    struct strings *strings; /* where the text goes */
};

struct remote_item {
    const char *key;
    uint64_t value;
};

/* The caller frees `items`. */
struct remote_items {
    struct remote_item *items;
    size_t count;
};

struct remote remote_of(const struct located *python, struct strings *strings);

uint64_t remote_main_interpreter(const struct remote *remote);

/* sys.modules */
uint64_t remote_modules(const struct remote *remote);

const char *remote_str(const struct remote *remote, uint64_t str);

/* The entries of a dict that have a str for a key. */
struct remote_items remote_dict(const struct remote *remote, uint64_t dict);

/* The strs in a list, as keys. */
struct remote_items remote_list(const struct remote *remote, uint64_t list);

/* A global of one of `modules`, which is remote_dict of sys.modules. */
uint64_t remote_global(const struct remote *remote, struct remote_items modules, const char *module,
                       const char *name);

#endif

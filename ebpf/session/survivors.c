#include "ebpf/session/survivors.h"

#include <string.h>

#include "ebpf/python/process.h"
#include "trace/write/launch/launch.h"

struct pythons {
    size_t helpers, others;
};

static void count_python(const struct python_start *start, void *context)
{
    struct pythons *pythons = context;
    /* These two outlive a healthy program. */
    const char *dot = start->module ? strrchr(start->module, '.') : NULL;
    if (dot && (strcmp(dot, ".resource_tracker") == 0 || strcmp(dot, ".forkserver") == 0))
        pythons->helpers++;
    else
        pythons->others++;
}

bool survivor_may_import(pid_t pid, bool is_python, bool is_fork, struct arena *arena)
{
    const char **words = process_arguments(pid, arena);
    /* One that has ended shows no command line. */
    if (!*words)
        return false;
    struct pythons pythons = {0};
    struct launch launch = {process_link(pid, "exe", arena), words, process_environment(pid, arena),
                            process_link(pid, "cwd", arena)};
    launch_find_pythons(&launch, count_python, &pythons);
    /* A fork server's workers have its command line. */
    return is_fork || pythons.others || (is_python && !pythons.helpers);
}

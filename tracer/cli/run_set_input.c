#include "cli/run_set_input.h"

#include <sys/stat.h>

#include "trace/read/reader.h"

static bool feed(struct run_set *run_set, const char *path,
                 void (*take)(struct run_set *run_set, struct trace *trace))
{
    struct read_error error;
    struct trace *trace = trace_read(path, &error);
    if (trace)
        take(run_set, trace);
    else
        fail("%s", error.message);
    return trace != NULL;
}

bool run_set_open(struct run_set *run_set, const char *path)
{
    struct runs runs = runs_list(path);
    run_set_start(run_set, path, runs.count);
    bool read = true;
    for (size_t i = 0; read && i < runs.count; i++)
        read = feed(run_set, runs.paths[i], run_set_add);
    if (read && !run_set->typical)
        read = feed(run_set, runs.paths[run_set->typical_run], run_set_restore_typical);
    runs_free(&runs);
    return read;
}

bool output_open_sparing_traces(struct output *out, const char *path)
{
    struct stat status;
    struct read_error error;
    bool exists = path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    struct trace *trace = exists ? trace_read(path, &error) : NULL;
    if (!trace)
        return output_open(out, path);
    trace_free(trace);
    fail("%s is a trace; choose another file for the output", path);
    return false;
}

#include "cli/sample_input.h"

#include "timeline/reader.h"

static bool feed(struct sample *sample, const char *path,
                 void (*take)(struct sample *sample, struct trace *trace))
{
    struct read_error error;
    struct trace *trace = trace_read(path, &error);
    if (trace)
        take(sample, trace);
    else
        fail("%s", error.message);
    return trace != NULL;
}

bool sample_open(struct sample *sample, const char *path)
{
    struct runs runs = runs_list(path);
    sample_start(sample, path, runs.count);
    bool read = true;
    for (size_t i = 0; read && i < runs.count; i++)
        read = feed(sample, runs.paths[i], sample_add);
    if (read && !sample->typical)
        read = feed(sample, runs.paths[sample->typical_run], sample_restore_typical);
    runs_free(&runs);
    return read;
}

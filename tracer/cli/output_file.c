#include "cli/output_file.h"

#include <errno.h>
#include <string.h>

#include "trace/read/recognize.h"

bool output_open(struct output *out, const char *path)
{
    if (path && strcmp(path, "-") == 0)
        path = NULL;
    const char *recording = path ? recognize_recording(path) : NULL;
    if (recording)
        return fail_false("%s %s; choose another file for the output", path, recording);
    FILE *stream = path ? fopen(path, "we") : stdout;
    if (!stream)
        return fail_false("cannot write %s: %s", path, strerror(errno));
    *out = output_to(stream);
    out->path = path;
    return true;
}

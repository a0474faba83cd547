#include "cli/output_file.h"

#include <errno.h>
#include <string.h>

#include "trace/read/recognize.h"

bool output_open(struct output *out, const char *path)
{
    if (path && strcmp(path, "-") == 0)
        path = NULL;
    const char *recording = path ? recognize_recording(path) : NULL;
    if (recording) {
        fail("%s %s; choose another file for the output", path, recording);
        return false;
    }
    FILE *stream = path ? fopen(path, "we") : stdout;
    if (!stream) {
        fail("cannot write %s: %s", path, strerror(errno));
        return false;
    }
    *out = output_to(stream);
    out->path = path;
    return true;
}

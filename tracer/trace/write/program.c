#include "trace/write/program.h"

#include <string.h>

static bool is_version_of(const char *name, const char *stem)
{
    const char *rest = strncmp(name, stem, strlen(stem)) == 0 ? name + strlen(stem) : NULL;
    return rest && !rest[strspn(rest, "0123456789.dtm")];
}

bool program_is_named_python(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return is_version_of(name, "python") || is_version_of(name, "pypy");
}

#include "trace/write/program.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static bool is_script_for_python(const char *path)
{
    char line[256] = "", *rest;
    struct stat status;
    int number =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (number < 0)
        return false;
    bool script = read(number, line, sizeof line - 1) > 2 && strncmp(line, "#!", 2) == 0;
    close(number);
    line[strcspn(line, "\r\n")] = '\0';
    for (char *word = script ? strtok_r(line + 2, " \t", &rest) : NULL; word;
         word = strtok_r(NULL, " \t", &rest))
        if (program_is_named_python(word))
            return true;
    return false;
}

bool program_is_python(const char *path)
{
    char target[PATH_MAX];
    return program_is_named_python(path) ||
           (realpath(path, target) && program_is_named_python(target)) ||
           is_script_for_python(path);
}

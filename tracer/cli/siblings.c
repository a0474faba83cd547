#include "cli/siblings.h"

#include <string.h>
#include <sys/stat.h>

#include "base/lines.h"
#include "cli/run/destination.h"

static bool header_has(const char *path, const char *text)
{
    struct lines lines = {.stream = fopen(path, "re")};
    if (!lines.stream)
        return false;
    const char *header = lines_next(&lines);
    bool found = header && strstr(header, text);
    lines_free(&lines);
    fclose(lines.stream);
    return found;
}

const char *siblings_find_child(const struct run_set *run_set)
{
    const char *identity = arg_text(run_set->typical->profile.processes[0]->header, KEY_IDENTITY);
    struct stat status;
    if (!identity || stat(run_set->path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    const char *member =
        arena_printf(command_arena, "\"%s\":\"%s\"", key_names[KEY_PARENT_IDENTITY], identity);
    struct destination beside = {.shown = run_set->path};
    destination_scan(&beside, false);
    for (size_t i = 0; i < beside.file_count; i++)
        if (header_has(beside.files[i], member))
            return beside.files[i];
    return NULL;
}

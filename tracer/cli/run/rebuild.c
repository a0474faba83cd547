#include "cli/run/rebuild.h"

#include <cjson/cJSON.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/words.h"
#include "cli/command.h"
#include "cli/globs.h"

#define RECORDS "importtrace-*.dist-info/"

/* Empty if there is no such file. */
static char *text_in(const char *site, const char *folder, const char *name)
{
    enum {
        MOST_BYTES = 4 * PATH_MAX
    };
    glob_t found = globs_find(command_arena, site, GLOBS(folder), name);
    FILE *file = found.gl_pathc ? fopen(found.gl_pathv[0], "re") : NULL;
    globfree(&found);
    char *text = arena_array(command_arena, MOST_BYTES + 1, 1);
    if (file) {
        text[fread(text, 1, MOST_BYTES, file)] = '\0';
        fclose(file);
    }
    return text;
}

/* The checkout or URL that this copy was built from, as installers record it (PEP 610), or NULL. */
static const char *own_source(const char *site)
{
    cJSON *record = cJSON_Parse(text_in(site, RECORDS, "direct_url.json"));
    const char *url = cJSON_GetStringValue(cJSON_GetObjectItem(record, "url"));
    const char *commit = cJSON_GetStringValue(
        cJSON_GetObjectItem(cJSON_GetObjectItem(record, "vcs_info"), "commit_id"));
    const char *source = !url || strstr(url, ".whl") ? NULL
                         : commit ? arena_printf(command_arena, "git+%s@%s", url, commit)
                                  : arena_printf(command_arena, "%s", url);
    cJSON_Delete(record);
    return source;
}

static const char *quoted(const char *folder, const char *name)
{
    return words_shell_quoted(command_arena, arena_printf(command_arena, "%s%s", folder, name));
}

static bool exists(const char *folder, const char *name)
{
    return access(arena_printf(command_arena, "%s%s", folder, name), F_OK) == 0;
}

/* The tool that installed this copy, told not to use a wheel that it built earlier. */
static const char *installer(const char *bin, const char *site)
{
    if (exists(bin, "../pipx_metadata.json"))
        return "pipx install --force --pip-args=--no-cache-dir";
    /* After --target, the commands' folder is inside the site folder. */
    const char *target =
        exists(site, "bin/importtrace")
            ? arena_printf(command_arena, " --upgrade --target %s", quoted(site, ""))
            : "";
    if (text_after(text_in(site, RECORDS, "INSTALLER"), "uv"))
        return arena_printf(command_arena, "uv pip install --reinstall%s%s",
                            *target ? "" : " --python ", *target ? target : quoted(bin, "python"));
    return arena_printf(command_arena, "%s install --force-reinstall --no-cache-dir%s",
                        exists(bin, "pip") ? quoted(bin, "pip") : "pip", target);
}

const char *rebuild_advice(const char *bin, const char *site, const char *python)
{
    const char *pythons = python;
    char *earlier = text_in(site, "importtrace/", "pythons.txt");
    for (const char *each; (each = strsep(&earlier, ":"));)
        if (access(each, X_OK) == 0)
            pythons = arena_printf(command_arena, "%s:%s", pythons, each);
    const char *source = own_source(site);
    return arena_printf(command_arena, "%s:\nIMPORTTRACE_PYTHONS=%s %s %s",
                        source ? "Add one with"
                               : "To replace this install by a build for the Pythons that you "
                                 "list, run this in a checkout of importtrace",
                        quoted(pythons, ""), installer(bin, site), quoted(source ?: ".", ""));
}

#include "cli/source_call.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/words.h"
#include "cli/globs.h"
#include "cli/source_process.h"

static const char *first_match(struct arena *arena, const char *folder, const char *const *middles,
                               const char *end)
{
    glob_t found = globs_find(arena, arena_printf(arena, "%s/", folder), middles, end);
    const char *path = found.gl_pathc ? arena_printf(arena, "%s", found.gl_pathv[0]) : NULL;
    globfree(&found);
    return path;
}

/* "python3.14t", from the site folder's path, or else from a recorder's name, such as
 * _importtrace.cpython-314t-x86_64-linux-gnu.so. */
static const char *versioned_name(struct arena *arena, const char *package)
{
    const char *library = basename(path_folder(arena, path_folder(arena, package)));
    if (text_after(library, "python3."))
        return library;
    const char *recorder = first_match(arena, package, GLOBS("../"), "_importtrace.cpython-3*.so");
    const char *minor = recorder ? text_after(basename(recorder), "_importtrace.cpython-3") : NULL;
    return minor ? arena_printf(arena, "python3.%s", text_before(arena, minor, "-.")) : "python3";
}

/* An environment or prefix has its interpreter beside this command. After `pip install --user` or
 * `--target` it is on PATH, whose relative entries could name a file of the project's. */
static cJSON *ask_own(struct arena *arena, const char *folder, struct source_question question,
                      const char **why)
{
    const char *names[] = {versioned_name(arena, question.package), "python3"};
    const char *path = getenv("PATH");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *rest = arena_printf(arena, "%s:%s:/usr/local/bin:/usr/bin", folder, path ? path : "");
        for (const char *entry; (entry = strsep(&rest, ":"));) {
            const char *python = arena_printf(arena, "%s/%s", entry, names[i]);
            if (*entry != '/' || access(python, X_OK) != 0)
                continue;
            bool absent;
            cJSON *reply = source_process_ask(arena, python, question, why, &absent);
            if (!absent)
                return reply;
        }
    }
    *why = arena_printf(arena, "reading source needs %s, which is neither in %s nor on PATH",
                        names[0], folder);
    return NULL;
}

cJSON *source_call(struct arena *arena, const char *python, const cJSON *request, const char **why)
{
    char own[PATH_MAX];
    const char *folder = realpath("/proc/self/exe", own) ? path_folder(arena, own) : NULL;
    const char *found =
        folder ? first_match(arena, folder, SITE_GLOBS, "importtrace/_source") : NULL;
    if (!found) {
        *why = "this command is apart from its Python package, which it needs to read source";
        return NULL;
    }
    char *text = memory_checked(cJSON_PrintUnformatted(request));
    struct source_question question = {path_folder(arena, found), text};
    bool absent;
    cJSON *reply = python ? source_process_ask(arena, python, question, why, &absent)
                          : ask_own(arena, folder, question, why);
    cJSON_free(text);
    return reply;
}

const char *source_text(const cJSON *object, const char *key, const char *otherwise)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text ? text : otherwise;
}

#include "cli/source_call.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/words.h"
#include "cli/globs.h"

/* As a package of its own: its parent would load the recorder, which suits one version only. */
#define PROGRAM "import sys; sys.path.append(sys.argv[1]); from _source.main import main; main()"

enum {
    STATUS_NOT_FOUND = 127
};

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

static char *contents(struct arena *arena, int file)
{
    off_t size = lseek(file, 0, SEEK_END);
    char *text = arena_array(arena, size > 0 ? (size_t)size + 1 : 1, 1);
    if (size > 0 && pread(file, text, (size_t)size, 0) != size)
        *text = '\0';
    return text;
}

static const char *last_line(char *text)
{
    for (size_t length = strlen(text); length && text[length - 1] == '\n';)
        text[--length] = '\0';
    return strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text;
}

/* The kernel kills the helper if this command ends first, however that happens. -I and -S keep out
 * the working directory, the environment and every .pth file, ours included. */
static _Noreturn void become_helper(const char *python, const char *package, const int streams[3],
                                    pid_t command)
{
    const char *words[] = {python, "-I", "-S", "-Xutf8", "-c", PROGRAM, package, NULL};
    for (int i = 0; i < 3; i++) {
        dup2(streams[i], i);
        fcntl(i, F_SETFD, 0); /* dup2 leaves it set if the two are one */
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == command)
        execvp(python, (char *const *)words);
    dprintf(STDERR_FILENO, "%s\n", strerror(errno));
    _exit(STATUS_NOT_FOUND);
}

/* Gives the wait status, or -1 with errno. */
static int run_python(const char *python, const char *package, const int streams[3])
{
    pid_t command = getpid(), child = fork();
    if (child == 0)
        become_helper(python, package, streams, command);
    int status = child < 0 ? -1 : 0;
    while (status == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

/* `absent` tells a missing interpreter, or a version manager's stub for one, from a failure. */
static cJSON *ask_python(struct arena *arena, const char *python, const char *package,
                         const char *request, const char **why, bool *absent)
{
    /* Files, since pipes would have to be fed and drained at once. */
    int streams[3];
    for (int i = 0; i < 3; i++)
        streams[i] = memfd_create("importtrace", MFD_CLOEXEC);
    bool ready = streams[2] >= 0 && pwrite(streams[0], request, strlen(request), 0) >= 0;
    int status = ready ? run_python(python, package, streams) : -1;
    *absent = status >= 0 && WEXITSTATUS(status) == STATUS_NOT_FOUND;
    cJSON *reply = status == 0 ? cJSON_Parse(contents(arena, streams[1])) : NULL;
    if (status < 0 || *absent)
        *why = arena_printf(arena, "cannot run %s: %s", python,
                            *absent ? last_line(contents(arena, streams[2])) : strerror(errno));
    else if (WIFSIGNALED(status))
        *why = arena_printf(arena, "%s was stopped while it read the source: %s", python,
                            strsignal(WTERMSIG(status)));
    else if (!reply)
        *why = arena_printf(arena, "%s could not read the source: %s", python,
                            last_line(contents(arena, streams[2])));
    for (int i = 0; i < 3; i++)
        close(streams[i]);
    return reply;
}

/* An environment or prefix has its interpreter beside this command. After `pip install --user` or
 * `--target` it is on PATH, whose relative entries could name a file of the project's. */
static cJSON *ask_own(struct arena *arena, const char *folder, const char *package,
                      const char *request, const char **why)
{
    const char *names[] = {versioned_name(arena, package), "python3"};
    const char *path = getenv("PATH");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *rest = arena_printf(arena, "%s:%s:/usr/local/bin:/usr/bin", folder, path ? path : "");
        for (const char *entry; (entry = strsep(&rest, ":"));) {
            const char *python = arena_printf(arena, "%s/%s", entry, names[i]);
            if (*entry != '/' || access(python, X_OK) != 0)
                continue;
            bool absent;
            cJSON *reply = ask_python(arena, python, package, request, why, &absent);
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
    const char *package = path_folder(arena, found);
    char *text = memory_checked(cJSON_PrintUnformatted(request));
    bool absent;
    cJSON *reply = python ? ask_python(arena, python, package, text, why, &absent)
                          : ask_own(arena, folder, package, text, why);
    cJSON_free(text);
    return reply;
}

const char *source_text(const cJSON *object, const char *key, const char *otherwise)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text ? text : otherwise;
}

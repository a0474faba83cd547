#include "cli/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/sudo.h"
#include "cli/command.h"
#include "trace/read/recognize.h"

enum {
    PRIVATE_FILE = 0600,
    USUAL_FILE = 0666,
    START_BYTES = 1024
};

/* The hidden file that is being written, beside the one that it will become. */
static struct {
    char path[PATH_MAX]; /* empty if there is none */
    const char *target;
    int number;
} draft;

static void discard_draft(void)
{
    if (*draft.path)
        unlink(draft.path);
    *draft.path = '\0';
}

static void discard_and_die(int number)
{
    discard_draft();
    signal(number, SIG_DFL);
    raise(number);
}

static void discard_at_any_ending(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXFSZ};
    atexit(discard_draft);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            signal(endings[i], discard_and_die);
    }
}

static bool settle_draft(bool keep)
{
    bool settled = !keep || rename(draft.path, draft.target) == 0;
    if (keep && settled)
        *draft.path = '\0';
    int cause = errno;
    discard_draft();
    errno = cause;
    return settled;
}

static bool create_draft(void *folder)
{
    snprintf(draft.path, sizeof draft.path, "%s.importtrace-XXXXXX", (const char *)folder);
    draft.number = mkostemp(draft.path, O_CLOEXEC);
    if (draft.number < 0)
        *draft.path = '\0';
    return draft.number >= 0;
}

static bool cannot_write(const char *path)
{
    return fail_false("cannot write %s: %s", path, strerror(errno));
}

static bool adopt(struct output *out, FILE *stream, const char *path)
{
    if (!stream)
        return cannot_write(path);
    *out = output_to(stream);
    out->path = path;
    return true;
}

/* The draft is private from its first moment, and a rename never follows a link at `target`. */
static bool open_draft(struct output *out, const char *path, const char *target)
{
    char *folder = arena_printf(command_arena, "%.*s", (int)(basename(target) - target), target);
    discard_at_any_ending();
    if (!as_sudo_user(create_draft, folder) && !create_draft(folder))
        return fail_false("cannot write %s: %s%s", path, strerror(errno),
                          access(target, F_OK) == 0 ? " (its folder must take a new file)" : "");
    draft.target = target;
    if (!adopt(out, fdopen(draft.number, "w"), path))
        return false;
    out->settle = settle_draft;
    return true;
}

/* Where a link that the user named leads, even if nothing is there yet. NULL on failure. */
static const char *resolve(const char *path, bool exists)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISLNK(status.st_mode))
        return path;
    int placeholder = exists ? -1 : open(path, O_WRONLY | O_CREAT | O_CLOEXEC, PRIVATE_FILE);
    if (!exists && placeholder < 0)
        return NULL;
    const char *target = realpath(path, arena_bytes(command_arena, PATH_MAX));
    if (!exists) {
        close(placeholder);
        if (target)
            unlink(target);
    }
    return target;
}

/* Whether the path names a file that a process has open, such as /dev/stdout. It must be written in
 * place, since that process would not see a file that replaced it. */
static bool names_descriptor(const char *path)
{
    return text_after(path, "/dev/fd/") || text_after(path, "/dev/std") ||
           text_after(path, "/proc/");
}

static void give_usual_mode(const struct stat *earlier)
{
    mode_t mask = umask(0);
    umask(mask);
    /* Only root can keep the owner, but any member can keep the group. */
    if (earlier && fchown(draft.number, geteuid() ? (uid_t)-1 : earlier->st_uid, earlier->st_gid))
        errno = 0;
    fchmod(draft.number, earlier ? earlier->st_mode & ~S_IFMT : USUAL_FILE & ~mask);
}

static bool open_named(struct output *out, const char *path, bool for_project)
{
    if (!path || strcmp(path, "-") == 0) {
        *out = output_to(stdout);
        return true;
    }
    const char *recording = recognize_recording(path);
    if (recording)
        return fail_false("%s %s; choose another file for the output", path, recording);
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT || !*path)
        return cannot_write(path);
    if (names_descriptor(path) || (exists && !S_ISREG(earlier.st_mode)))
        return adopt(out, fopen(path, "we"), path);
    const char *target = resolve(path, exists);
    if (!target)
        return cannot_write(path);
    if (!open_draft(out, path, target))
        return false;
    if (for_project)
        give_usual_mode(exists ? &earlier : NULL);
    return true;
}

bool output_open(struct output *out, const char *path)
{
    return open_named(out, path, false);
}

bool output_open_for_project(struct output *out, const char *path)
{
    return open_named(out, path, true);
}

static bool is_own_file(void *status)
{
    return ((const struct stat *)status)->st_uid == geteuid();
}

static bool may_take(const char *path, bool (*is_ours)(const char *start))
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode) || !(status.st_mode & S_IWUSR) ||
        !(is_own_file(&status) || as_sudo_user(is_own_file, &status)))
        return false;
    char start[START_BYTES] = "";
    int number = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (number < 0)
        return false;
    bool ours = read(number, start, sizeof start - 1) > 0 && is_ours(start);
    close(number);
    return ours;
}

bool output_open_unnamed(struct output *out, const char *stem, const char *extension,
                         bool (*is_ours)(const char *start))
{
    const char *path = arena_printf(command_arena, "%s.%s", stem, extension);
    for (size_t number = 2; !may_take(path, is_ours); number++)
        path = arena_printf(command_arena, "%s-%zu.%s", stem, number, extension);
    return open_draft(out, path, path);
}

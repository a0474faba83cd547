#include "cli/fix/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/run/destination.h"

enum {
    /* A change this long after the command opened the file may be someone else's. */
    WRITE_NS = 500000000,
    MOST_SEARCHED = 64 << 20
};

struct written_file {
    const char *path;
    const char *source; /* as it was; NULL for other files, and for new ones */
    struct stat status;
    int64_t opened_ns;
    bool is_shared; /* someone else may have saved it since `source` was read */
};

/* For nftw, whose callback has no context. */
static struct guard *walking;

/* Not an installed package, nor what a command has made. */
static bool is_the_users(const struct session *session, const char *path)
{
    if (!path_below(session->root, path) || below_site_packages(path))
        return false;
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        if (strings_find(&session->created, path, (size_t)(end - path)))
            return false;
    }
    return true;
}

static bool is_python(struct arena *arena, const char *path)
{
    if (access(arena_printf(arena, "%s/../pyvenv.cfg", path_folder(arena, path)), F_OK) == 0 &&
        strcmp(basename(path_folder(arena, path)), "bin") == 0)
        return false;
    const char *suffix = strrchr(basename(path), '.');
    if (suffix)
        return TEXT_IS_ONE_OF(suffix, ".py", ".pyi", ".pyw");
    char line[128] = "";
    FILE *file = fopen(path, "re");
    bool is_script = file && fgets(line, sizeof line, file) && text_after(line, "#!");
    if (file)
        fclose(file);
    return is_script && strstr(line, "python");
}

static bool was_saved_later(const struct written_file *file)
{
    struct stat now;
    return stat(file->path, &now) == 0 && nanoseconds(now.st_ctim) > file->opened_ns + WRITE_NS;
}

static int before_move(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)place;
    if (type == FTW_F)
        guard_before_write(walking, path);
    return 0;
}

void guard_before_write(void *context, const char *path)
{
    struct guard *guard = context;
    struct arena *arena = &guard->paths.arena;
    if (text_after(path, guard->session->folder))
        return;
    path = strings_intern(&guard->paths, path, strlen(path));
    struct written_file *file = lookup_get(&guard->by_path, lookup_key_of(path));
    if (file) {
        file->is_shared |= file->source && was_saved_later(file);
    } else {
        file = arena_array(arena, 1, sizeof *file);
        file->path = path;
        lookup_put(&guard->by_path, lookup_key_of(path), file);
        ARENA_APPEND(arena, guard->files, guard->count, file);
        bool is_own = is_the_users(guard->session, path);
        if (is_own && lstat(path, &file->status) != 0)
            strings_intern(&guard->session->created, path, strlen(path));
        if (is_own && S_ISREG(file->status.st_mode) && is_python(arena, path))
            file->source = read_text(path);
        if (file->source && strlen(file->source) != (size_t)file->status.st_size)
            file->source = NULL;
        walking = guard;
        if (is_own && S_ISDIR(file->status.st_mode))
            nftw(path, before_move, 8, FTW_PHYS);
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    file->opened_ns = nanoseconds(now);
}

static void make_folder_of(const char *path)
{
    const char *folder = path_folder(command_arena, path);
    if (mkdir(folder, 0777) != 0 && errno == ENOENT) {
        make_folder_of(folder);
        mkdir(folder, 0777);
    }
}

static bool put_back(const struct written_file *file)
{
    struct stat now;
    if (lstat(file->path, &now) == 0 && S_ISLNK(now.st_mode))
        unlink(file->path);
    make_folder_of(file->path);
    mode_t mode = file->status.st_mode & 07777;
    chmod(file->path, mode | S_IWUSR);
    if (!overwrite_text(file->path, file->source))
        return false;
    chmod(file->path, mode);
    utimensat(AT_FDCWD, file->path, (struct timespec[]){file->status.st_atim, file->status.st_mtim},
              0);
    return true;
}

/* The text to be replaced may hold a save that the user made just after the command's. Equal texts
 * get one name, so repeated runs add nothing. */
static bool keep_replaced(struct session *session, const char *name, const char *text)
{
    if (!session->replaced_folder)
        session->replaced_folder = temporary_trace_directory();
    if (!session->replaced_folder)
        return false;
    const char *copy = arena_printf(command_arena, "%s%s.%08x", session->replaced_folder, name,
                                    hash_of_text(text, strlen(text)));
    make_folder_of(copy);
    return overwrite_text(copy, text);
}

static void restore_source(struct session *session, const struct written_file *file)
{
    const char *now = read_text(file->path), *name = session_path(session, file->path);
    if (now && strcmp(now, file->source) == 0) {
        session_note_rewrite(session, file->path, &file->status);
    } else if (file->is_shared || was_saved_later(file)) {
        const char *kept = write_beside(file->path, file->source);
        session_tell(session,
                     arena_printf(command_arena,
                                  "A command wrote %s, and it was saved again later, perhaps by "
                                  "you. It stays as it is now. The earlier text %s %s.",
                                  name, kept ? "is in" : "could not be kept:",
                                  kept ? session_path(session, kept) : strerror(errno)));
    } else if (put_back(file)) {
        session_note_rewrite(session, file->path, &file->status);
        session_tell(
            session,
            arena_printf(command_arena, "A command changed %s. It was put back as it was.", name));
        if (now && keep_replaced(session, name, now))
            session_tell(session,
                         arena_printf(command_arena, "The text that was replaced is in %s.",
                                      session->replaced_folder));
    } else {
        session_fail(session, "a command changed %s, and it cannot be put back: %s", name,
                     strerror(errno));
    }
}

static bool has_added_line(const char *bytes, size_t size, const char *edited, const char *original)
{
    for (size_t length; *edited; edited += length + (edited[length] != '\0')) {
        length = strcspn(edited, "\n");
        if (memmem(edited, length, "import ", 7) &&
            !memmem(original, strlen(original), edited, length) &&
            memmem(bytes, size, edited, length))
            return true;
    }
    return false;
}

static void undo_copy(struct session *session, const cJSON *patch, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MOST_SEARCHED)
        return;
    struct arena arena = {0};
    size_t size = 0;
    const char *bytes = read_bytes(&arena, path, &size);
    bool is_suspect = bytes && (text_after(bytes, "PK\3\4") || text_after(bytes, "\x1f\x8b"));
    const cJSON *file, *files = bytes ? cJSON_GetObjectItem(patch, "files") : NULL;
    cJSON_ArrayForEach(file, files)
    {
        const char *edited = cJSON_GetStringValue(cJSON_GetObjectItem(file, "source"));
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(file, "path"));
        const char *original = read_bytes(&arena, name, &(size_t){0});
        if (original && strcmp(bytes, edited) == 0 && overwrite_text(path, original)) {
            is_suspect = false;
            break;
        }
        is_suspect |= original && has_added_line(bytes, size, edited, original);
    }
    if (is_suspect)
        session_tell(session,
                     arena_printf(command_arena,
                                  "A command wrote %s, which may hold edits that were only on "
                                  "trial. Delete it or make it again.",
                                  session_path(session, path)));
    arena_free(&arena);
}

void guard_finish(struct guard *guard, bool has_read_edits)
{
    for (size_t i = 0; i < guard->count; i++)
        if (guard->files[i]->source)
            restore_source(guard->session, guard->files[i]);
    for (size_t i = 0; has_read_edits && i < guard->count; i++)
        if (!guard->files[i]->source)
            undo_copy(guard->session, guard->patch, guard->files[i]->path);
    lookup_free(&guard->by_path);
    strings_free(&guard->paths);
}

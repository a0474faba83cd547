#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/fix/stages.h"

bool fix_files_are_unchanged(struct session *session)
{
    const cJSON *file;
    cJSON_ArrayForEach(file, cJSON_GetObjectItem(session->patch, "files"))
    {
        const char *path = text_of(file, "path");
        struct stat status;
        if (stat(path, &status) != 0 || (status.st_ctim.tv_sec == session->started.tv_sec
                                             ? status.st_ctim.tv_nsec > session->started.tv_nsec
                                             : status.st_ctim.tv_sec > session->started.tv_sec))
            return session_fail(session, "%s changed while fix was running; run it again", path);
    }
    return true;
}

/* A new file beside `path`, with its mode and owner. NULL, with errno, if it cannot be written. */
static const char *write_beside(const char *path, const char *text)
{
    struct stat status;
    if (!text || stat(path, &status) != 0 || access(path, W_OK) != 0)
        return NULL;
    char *name = arena_printf(command_arena, "%s.XXXXXX", path);
    int file = mkostemp(name, O_CLOEXEC);
    if (file < 0)
        return NULL;
    /* Only root may give a file away. */
    bool written = (fchown(file, status.st_uid, status.st_gid) == 0 || errno == EPERM) &&
                   write_text(name, text) && fchmod(file, status.st_mode & ~S_IFMT) == 0 &&
                   fsync(file) == 0;
    int cause = errno;
    close(file);
    if (!written)
        unlink(name);
    errno = cause;
    return written ? name : NULL;
}

/* Interrupts are held, so one that comes now takes effect before the first file or not at all. */
bool fix_write(struct session *session)
{
    process_obey_interrupt();
    const struct fix_result *result = &session->result;
    const cJSON *files = cJSON_GetObjectItem(session->patch, "files");
    size_t count = result->file_count, ready = 0, replaced = 0;
    const char **fresh = arena_array(command_arena, count, sizeof *fresh);
    const char **old = arena_array(command_arena, count, sizeof *old);
    while (ready < count &&
           (old[ready] = write_beside(result->files[ready], read_text(result->files[ready]))) &&
           (fresh[ready] = write_beside(result->files[ready],
                                        text_of(cJSON_GetArrayItem(files, (int)ready), "source"))))
        ready++;
    while (ready == count && replaced < count &&
           rename(fresh[replaced], result->files[replaced]) == 0)
        replaced++;
    if (replaced < count)
        session_fail(session, "cannot write %s: %s; no file was changed",
                     result->files[ready < count ? ready : replaced], strerror(errno));
    for (size_t i = 0; i < count && old[i]; i++) {
        if (i < replaced && replaced < count)
            rename(old[i], result->files[i]);
        else
            unlink(old[i]);
        if (i >= replaced && fresh[i])
            unlink(fresh[i]);
    }
    session->result.written = count && replaced == count;
    return replaced == count;
}

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/fix/stages.h"

static bool is_new(const cJSON *file)
{
    return cJSON_HasObjectItem(file, "is_new");
}

/* Makes an empty file for one that the patch adds. */
static bool create(const char *path)
{
    FILE *file = fopen(path, "wxe");
    return file && fclose(file) == 0;
}

bool fix_files_are_unchanged(struct session *session)
{
    const cJSON *file;
    cJSON_ArrayForEach(file, cJSON_GetObjectItem(session->patch, "files"))
    {
        const char *path = text_of(file, "path");
        const char *whole = path_from(command_arena, session->root, path);
        if (is_new(file) ? access(whole, F_OK) == 0 : !session_is_unchanged(session, whole))
            return session_fail(session, "%s changed while fix was running; run it again", path);
    }
    return true;
}

/* Files are written in place, which keeps their hard links, owner and extended attributes. Until
 * all are written, a copy beside each holds its old text in case the machine stops. Interrupts are
 * held, so one that comes now takes effect before the first file or not at all. */
bool fix_write(struct session *session)
{
    process_obey_interrupt();
    const char *const *paths = session->result.files;
    const cJSON *file = cJSON_GetArrayItem(cJSON_GetObjectItem(session->patch, "files"), 0);
    size_t count = session->result.file_count, ready = 0, written = 0;
    const char **old = arena_array(command_arena, count, sizeof *old);
    const char **copies = arena_array(command_arena, count, sizeof *copies);
    bool *created = arena_array(command_arena, count, sizeof *created);
    for (const cJSON *item = file; ready < count; item = item->next, ready++) {
        created[ready] = is_new(item) && create(paths[ready]);
        if (created[ready] != is_new(item) || access(paths[ready], W_OK) != 0 ||
            !(old[ready] = read_text(paths[ready])) ||
            !(copies[ready] = write_beside(paths[ready], old[ready])))
            break;
    }
    for (; ready == count && written < count; written++, file = file->next)
        if (!overwrite_text(paths[written], text_of(file, "source")))
            break;
    const char *cause = strerror(errno), *state = "no file was changed";
    for (size_t i = 0; i < ready; i++) {
        if (ready < count || written == count || i > written || overwrite_text(paths[i], old[i]))
            unlink(copies[i]);
        else
            state = arena_printf(command_arena, "the old text of %s is in %s", paths[i], copies[i]);
    }
    for (size_t i = 0; written < count && i < count; i++)
        if (created[i])
            unlink(paths[i]);
    session->result.written = count && written == count;
    return written == count || session_fail(session, "cannot write %s: %s; %s",
                                            paths[ready < count ? ready : written], cause, state);
}

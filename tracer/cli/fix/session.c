#include "cli/fix/session.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct rewrite {
    const char *path;
    int64_t changed_ns;
};

bool session_fail(struct session *session, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!session->result.error)
        session->result.error = arena_vprintf(command_arena, format, values);
    va_end(values);
    return false;
}

const char *session_failure(struct session *first, const struct session *each, const char *failure)
{
    if (each == first)
        return failure;
    if (each->result.error)
        session_fail(first, "for `%s`, %s", each->result.command, each->result.error);
    return failure ? arena_printf(command_arena, "for `%s`, %s", each->result.command, failure)
                   : NULL;
}

bool *session_gone(const struct session *session, const struct profile *edited)
{
    const struct profile *profile = &session->analysis->profile;
    bool *gone = arena_array(command_arena, profile->module_count, sizeof *gone);
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *same = profile_module(edited, profile->modules[i]->name);
        gone[i] = module_ran(profile->modules[i]) && !(same && module_ran(same));
    }
    return gone;
}

void session_progress(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    struct output out = output_to(stderr);
    print_line(&out, STYLE_DIM, "%s", arena_vprintf(&out.arena, format, values));
    output_close(&out, STATUS_OK);
    va_end(values);
}

void session_tell(struct session *session, const char *note)
{
    if (notes_has(&session->result.notes, note))
        return;
    notes_add(&session->result.notes, "%s", note);
    session_progress("  %s", note);
}

const char *text_of(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return arena_printf(command_arena, "%s", text ? text : "");
}

const char *session_path(const struct session *session, const char *file)
{
    const char *below = path_below(session->root, file);
    return below ? below : file;
}

static bool is_original(const struct session *session, const char *path, const struct stat *status)
{
    int64_t changed_ns = nanoseconds(status->st_ctim);
    bool is_ours = false;
    for (size_t i = 0; i < session->rewrite_count; i++)
        is_ours |= session->rewrites[i].changed_ns == changed_ns &&
                   strcmp(session->rewrites[i].path, path) == 0;
    return is_ours || changed_ns <= nanoseconds(session->started);
}

void session_note_rewrite(struct session *session, const char *path, const struct stat *before)
{
    struct stat now;
    if (is_original(session, path, before) && stat(path, &now) == 0)
        ARENA_APPEND(
            command_arena, session->rewrites, session->rewrite_count,
            (struct rewrite){arena_printf(command_arena, "%s", path), nanoseconds(now.st_ctim)});
}

bool session_is_unchanged(const struct session *session, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && is_original(session, path, &status);
}

bool write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    bool written = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && written;
}

bool overwrite_text(const char *path, const char *text)
{
    FILE *file = fdopen(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR), "w");
    bool written = file && fputs(text, file) >= 0 && fflush(file) == 0 &&
                   ftruncate(fileno(file), (off_t)strlen(text)) == 0 && fsync(fileno(file)) == 0;
    return file && fclose(file) == 0 && written;
}

const char *write_beside(const char *path, const char *text)
{
    char *name = arena_printf(command_arena, "%s.XXXXXX.orig", path);
    int file = mkostemps(name, (int)strlen(".orig"), O_CLOEXEC);
    if (file < 0)
        return NULL;
    close(file);
    if (overwrite_text(name, text))
        return name;
    int cause = errno;
    unlink(name);
    errno = cause;
    return NULL;
}

char *read_bytes(struct arena *arena, const char *path, size_t *size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    struct stat status;
    *size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = arena_array(arena, *size + 1, 1);
    bool whole = fread(bytes, 1, *size, file) == *size;
    fclose(file);
    return whole ? bytes : NULL;
}

char *read_text(const char *path)
{
    return read_bytes(command_arena, path, &(size_t){0});
}

#include "cli/fix/session.h"

#include <sys/stat.h>

bool session_fail(struct session *session, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!session->result.error)
        session->result.error = arena_vprintf(command_arena, format, values);
    va_end(values);
    return false;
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

bool write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    bool written = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && written;
}

char *read_text(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    struct stat status;
    size_t size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    char *text = arena_array(command_arena, size + 1, 1);
    bool whole = fread(text, 1, size, file) == size;
    fclose(file);
    return whole ? text : NULL;
}

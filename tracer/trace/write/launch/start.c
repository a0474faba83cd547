#include "trace/write/launch/start.h"

#include <string.h>

static bool is_our_destination(const char *value, const char *directory, const char *ours)
{
    if (*value != '/') {
        if (strncmp(ours, directory, strlen(directory)) != 0)
            return false;
        ours += strlen(directory) + (ours[strlen(directory)] == '/');
    }
    return strcmp(ours, strcmp(value, "1") == 0 ? "" : value) == 0;
}

const char *start_obstacle(const struct python_start *start, const char *destination)
{
    if (start->ignore_flag && (!start->option || strcmp(start->ignore_flag, REASON_NO_SITE) == 0))
        return start->ignore_flag;
    const char *value = start->option ?: start->variable;
    if (!value)
        return REASON_NO_SWITCH;
    if (!*value || strcmp(value, "0") == 0)
        return REASON_SWITCHED_OFF;
    return is_our_destination(value, start->directory, destination) ? NULL : REASON_ELSEWHERE;
}

bool start_can_be_judged(const struct python_start *start, const char *obstacle)
{
    return obstacle || !start->is_guessed;
}

void start_write(struct writer *writer, const struct python_start *start, const char *obstacle)
{
    writer_string(writer, KEY_TARGET, start->program);
    writer_string(writer, KEY_EXECUTABLE, start->python);
    writer_string(writer, KEY_MAIN, start->script);
    writer_string(writer, KEY_MODULE, start->module);
    writer_string(writer, KEY_REASON, obstacle);
    writer_flag(writer, KEY_WRAPPED, start->wrapped);
    writer_flag(writer, KEY_GUARDED, start->guarded);
}

#include "trace/read/importtime_crash.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"

/* Exit handlers import a module or two. More than this shows a program that went on. */
enum {
    MOST_LOADS_AT_EXIT = 4
};

static void remove_colours(char *text)
{
    char *kept = text;
    for (const char *at = text; *at;) {
        size_t length = at[0] == '\033' && at[1] == '[' ? 2 + strspn(at + 2, "0123456789;") : 0;
        if (length && at[length] == 'm')
            at += length + 1;
        else
            *kept++ = *at++;
    }
    *kept = '\0';
}

/* `  File "app.py", line 3, in <module>`. Returns what follows the number, or NULL. */
static const char *read_frame(struct log_crash *crash, struct builder *builder, char *text)
{
    const char *file = text_after(text, "  File \"");
    char *end = file ? strstr(text, "\", line ") : NULL;
    if (!end)
        return NULL;
    *end = '\0';
    crash->file = builder_intern(builder, file);
    crash->line = strtoll(end + strlen("\", line "), &end, 10);
    return end;
}

/* `shop.errors.Closed: until May`. No recorder saw which values are secret, so only Python's own
 * words about imports are kept. */
static void read_exception(struct log_crash *crash, struct builder *builder, char *text)
{
    char *end = text + strcspn(text, ": ");
    crash->in_frames = false;
    if (*end == ' ' || end == text)
        return;
    const char *message = text_after(end, ": ");
    *end = '\0';
    const char *dot = strrchr(text, '.');
    crash->error = builder_intern(builder, dot ? dot + 1 : text);
    if (message &&
        (text_after(message, "No module named '") || text_after(message, "cannot import name '")))
        crash->message = builder_intern(builder, message);
}

void log_crash_read(struct log_crash *crash, struct builder *builder, char *text)
{
    remove_colours(text);
    const char *start = strstr(text, "Exception Group Traceback (most recent call last):")
                            ?: strstr(text, "Traceback (most recent call last):");
    if (start) {
        /* The members of a group follow it, further in. Those of a chain stand in line. */
        size_t margin = (size_t)(start - text);
        if (!crash->error || margin < 2 || start[-2] != '|' || margin <= crash->margin)
            *crash = (struct log_crash){.in_frames = true, .margin = margin};
        return;
    }
    if (!crash->in_frames || strlen(text) <= crash->margin)
        return;
    text += crash->margin;
    if (*text != ' ') {
        read_exception(crash, builder, text);
        return;
    }
    /* The tracebacks of threads, and of what a function caught and logged, start further in. */
    bool is_first = !crash->file;
    const char *function = read_frame(crash, builder, text);
    if (function && is_first)
        crash->reaches_top = TEXT_IS_ONE_OF(function, ", in <module>", ", in _run_module_as_main");
}

void log_crash_end(struct log_crash *crash, struct builder *builder, struct process *process)
{
    if (crash->error && crash->reaches_top && crash->loads_since <= MOST_LOADS_AT_EXIT) {
        builder_text(builder, KEY_ERROR, crash->error);
        if (crash->message)
            builder_text(builder, KEY_MESSAGE, crash->message);
        builder_text(builder, KEY_ERROR_PATH, crash->file);
        builder_set(builder, (struct arg){KEY_ERROR_LINE, ARG_NUMBER, .number = crash->line});
        process->uncaught = builder_take_args(builder);
        process->uncaught_ns = process->end_ns;
    }
    *crash = (struct log_crash){0};
}

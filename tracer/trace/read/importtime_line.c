#include "trace/read/importtime_line.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/lines.h"

#define MARK "import time:"

static bool take_word(char **text, const char *word)
{
    char *start = lines_skip_blanks(*text);
    bool found = strncmp(start, word, strlen(word)) == 0;
    if (found)
        *text = start + strlen(word);
    return found;
}

static bool take_time(char **text, int64_t *microseconds)
{
    char *start = lines_skip_blanks(*text);
    *microseconds = strtoll(start, text, 10);
    return *text != start && *microseconds <= LOG_MOST_MICROSECONDS &&
           *microseconds >= -LOG_MOST_MICROSECONDS && take_word(text, "|");
}

/* A name ends where a colour code starts, or the rest of a log collector's JSON. */
static bool take_name(char *text, struct log_line *line)
{
    char *name = lines_skip_blanks(text);
    for (; text < name; text++)
        line->indent += *text != '\xC2';
    line->indent -= line->indent > 0;
    char *end = name + strcspn(name, "\t\033\\\"");
    while (end > name && end[-1] == ' ')
        end--;
    *end = '\0';
    line->name = name;
    return end > name;
}

struct log_line log_line_parse(char *text, size_t length)
{
    char *end = text + length, *rest = NULL;
    /* With two writers, a line can start inside another. The last one is whole. */
    while ((text = memmem(text, (size_t)(end - text), MARK, strlen(MARK))))
        rest = text += strlen(MARK);
    struct log_line line = {.kind = LOG_OTHER};
    if (!rest)
        return line;
    if (take_word(&rest, "self"))
        return (struct log_line){.kind = LOG_HEADER};
    bool hit = take_word(&rest, "cached");
    bool timed = hit ? take_word(&rest, "|") && take_word(&rest, "cached") && take_word(&rest, "|")
                     : take_time(&rest, &line.self_us) && take_time(&rest, &line.cumulative_us);
    if (!timed || !take_name(rest, &line))
        return (struct log_line){.kind = LOG_DAMAGED};
    line.kind = hit ? LOG_HIT : LOG_LOAD;
    return line;
}

#include "trace/read/recognize.h"

#include <cjson/cJSON.h>
#include <string.h>
#include <sys/stat.h>

#include "base/lines.h"
#include "trace/read/events.h"
#include "trace/read/importtime_line.h"
#include "trace/read/splitter.h"

/* No command writes these, so refusing them all never stops an output from being renewed. */
static const char *by_encoding(FILE *stream)
{
    static const char compressed[] = "is compressed, and may be a trace",
                      wide[] = "is UTF-16 text, and may be a trace";
    static const struct {
        const char *magic, *words;
    } encodings[] = {
        {"\x1F\x8B", compressed},    {"\x28\xB5\x2F\xFD", compressed},
        {"\xFD\x37zXZ", compressed}, {"BZh", compressed},
        {"\xFF\xFE", wide},          {"\xFE\xFF", wide},
    };
    char start[8] = "";
    size_t length = fread(start, 1, sizeof start, stream);
    for (size_t i = 0; length && i < COUNT_OF(encodings); i++)
        if (memcmp(start, encodings[i].magic, strlen(encodings[i].magic)) == 0)
            return encodings[i].words;
    return NULL;
}

static const char *by_first_event(FILE *stream)
{
    struct splitter splitter;
    splitter_start(&splitter, stream);
    cJSON *event = splitter_next(&splitter) == SPLIT_EVENT
                       ? cJSON_ParseWithLength(splitter.event, splitter.length)
                       : NULL;
    bool found = cJSON_HasObjectItem(event, "ph");
    cJSON_Delete(event);
    splitter_free(&splitter);
    return found ? "is a trace" : NULL;
}

/* Finds a log, and a trace that is cut short in its header or follows other output. */
static const char *by_lines(FILE *stream)
{
    struct lines lines = {.stream = stream};
    const char *words = NULL;
    for (char *text; !words && lines.bytes < MOST_BYTES_BEFORE_LOG && (text = lines_next(&lines));)
        if (strstr(text, HEADER_START))
            words = "is a trace";
        else if (log_line_is_evidence(log_line_parse(text, lines.length)))
            words = "is an -X importtime log";
    lines_free(&lines);
    return words;
}

const char *recognize_recording(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return NULL;
    FILE *stream = fopen(path, "re");
    if (!stream)
        return "cannot be read, and may be a trace";
    const char *(*const tests[])(FILE *) = {by_encoding, by_first_event, by_lines};
    const char *words = NULL;
    for (size_t i = 0; !words && i < COUNT_OF(tests); i++) {
        rewind(stream);
        words = tests[i](stream);
    }
    fclose(stream);
    return words;
}

#include "trace/read/recognize.h"

#include <cjson/cJSON.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/lines.h"
#include "trace/read/events.h"
#include "trace/read/importtime_line.h"
#include "trace/read/pipe.h"
#include "trace/read/splitter.h"

/* Recognises compressed and UTF-16 files, which may hold a trace and so must not be overwritten. No
 * command writes them, or gzip inside gzip, so this never stops a command from replacing its own
 * earlier output. */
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
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(event, "name"));
    bool found = cJSON_HasObjectItem(event, "ph") && !(name && strcmp(name, EXPORT_EVENT) == 0);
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

static const char *by_content(FILE *stream)
{
    const char *(*const tests[])(FILE *) = {by_encoding, by_first_event, by_lines};
    const char *words = NULL;
    for (size_t i = 0; !words && i < COUNT_OF(tests); i++) {
        rewind(stream);
        words = tests[i](stream);
    }
    return words;
}

static const char *by_unpacking(FILE *packed)
{
    struct pipe_reader reader = {.source = fileno(packed), .most_bytes = INT64_MAX};
    FILE *stream = pipe_open(&reader);
    const char *words = by_content(stream);
    fclose(stream);
    return !words && (reader.damaged || reader.truncated) ? "is damaged gzip, and may be a trace"
                                                          : words;
}

const char *recognize_recording(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return NULL;
    FILE *stream = fopen(path, "re");
    if (!stream)
        return "cannot be read, and may be a trace";
    const char *words = file_is_gzip(fileno(stream)) ? by_unpacking(stream) : by_content(stream);
    fclose(stream);
    return words;
}

static int read_start(const char *path, char start[static BUFSIZ])
{
    struct stat status;
    gzFile file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? gzopen(path, "re") : NULL;
    int length = gzread(file, start, BUFSIZ);
    gzclose(file);
    return length;
}

bool recognize_gzip_copy(const char *path)
{
    const char *suffix = strrchr(path, '.');
    if (!suffix || strcmp(suffix, ".gz") != 0)
        return false;
    char *plain_path = memory_checked(strndup(path, (size_t)(suffix - path)));
    char plain[BUFSIZ], packed[BUFSIZ];
    int length = read_start(plain_path, plain);
    free(plain_path);
    return length > 0 && read_start(path, packed) == length &&
           memcmp(plain, packed, (size_t)length) == 0;
}

#include "trace/read/reader.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/read/events.h"
#include "trace/read/pipe.h"
#include "trace/read/recognize.h"
#include "trace/read/utf16.h"

#define MOST_FILE_BYTES (INT64_C(4) << 30)

enum {
    CAUSE_BYTES = 256
};

static const char too_large[] = "it is larger than 4 GiB, which is the limit";

static bool refuse(struct read_error *error, const char *path, const char *cause)
{
    snprintf(error->message, sizeof error->message, "%s: %s", path, cause);
    return false;
}

static bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Whatever does not start like a trace arrives here, rewound. */
static bool read_foreign(struct builder *builder, FILE *stream, const char *path, const char *cause,
                         struct read_error *error)
{
    char start[3] = {0};
    if (fgets(start, sizeof start, stream) && strcmp(start, "\x1F\x8B") == 0)
        return refuse(error, path, "it is compressed twice; unpack it with gunzip");
    rewind(stream);
    bool is_utf16 = strcmp(start, "\xFF\xFE") == 0 || strcmp(start, "\xFE\xFF") == 0;
    char log_cause[CAUSE_BYTES];
    FILE *text = is_utf16 ? utf16_open(stream) : stream;
    enum events_result result =
        text ? importtime_read(builder, text, path, log_cause, sizeof log_cause) : EVENTS_FOREIGN;
    if (is_utf16 && text)
        fclose(text);
    if (is_utf16 && result == EVENTS_FOREIGN)
        return refuse(error, path, "it is UTF-16 text; save it as UTF-8");
    if (result != EVENTS_FOREIGN)
        return result == EVENTS_READ || refuse(error, path, log_cause);
    snprintf(error->message, sizeof error->message, "%s: not a trace: %s", path, cause);
    return false;
}

static bool read_stream(struct builder *builder, FILE *stream, const char *path, bool skip_foreign,
                        struct read_error *error)
{
    struct stat status;
    if (fstat(fileno(stream), &status) == 0 && status.st_size > MOST_FILE_BYTES &&
        (!skip_foreign || strstr(basename(path), ".json")))
        return refuse(error, path, too_large);
    char cause[CAUSE_BYTES];
    enum events_result result = events_read(builder, stream, path, cause, sizeof cause);
    if (ferror(stream))
        return refuse(error, path, strerror(errno));
    if (result != EVENTS_FOREIGN)
        return result == EVENTS_READ || refuse(error, path, cause);
    rewind(stream);
    return skip_foreign || read_foreign(builder, stream, path, cause, error);
}

static bool read_pipe(struct builder *builder, int source, const char *path, bool skip_foreign,
                      struct read_error *error)
{
    const struct trace *trace = builder->trace;
    size_t before = trace->process_count;
    struct pipe_reader reader = {.source = source, .most_bytes = MOST_FILE_BYTES};
    FILE *stream = pipe_open(&reader);
    bool read = read_stream(builder, stream, path, skip_foreign, error);
    fclose(stream);
    bool gave_events = trace->process_count > before;
    if (reader.received > MOST_FILE_BYTES)
        return refuse(error, path, too_large);
    if (!reader.damaged && !reader.truncated)
        return read;
    if (skip_foreign && !gave_events && !strstr(basename(path), ".json"))
        return true;
    if (reader.damaged)
        return refuse(error, path, "its gzip data is damaged");
    if (!gave_events)
        return refuse(error, path, "its gzip data is cut short before the first event");
    builder_note(builder, trace->processes[trace->process_count - 1], NOTE_LOST_EVENTS,
                 "A gzip file is cut short, so what came after that point is missing.");
    return read;
}

static bool read_file(struct builder *builder, const char *path, struct read_error *error)
{
    bool standard_input = strcmp(path, "-") == 0;
    FILE *stream = standard_input ? fdopen(dup(STDIN_FILENO), "r") : fopen(path, "re");
    if (standard_input)
        path = "standard input";
    if (!stream)
        return refuse(error, path, strerror(errno));
    struct stat status;
    bool whole_file = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) &&
                      ftello(stream) == 0 && !file_is_gzip(fileno(stream));
    bool read = whole_file ? read_stream(builder, stream, path, false, error)
                           : read_pipe(builder, fileno(stream), path, false, error);
    fclose(stream);
    return read;
}

static const char *joined(struct arena *arena, const char *directory, const char *name)
{
    const char *separator = directory[strlen(directory) - 1] == '/' ? "" : "/";
    return arena_printf(arena, "%s%s%s", directory, separator, name);
}

static bool read_member(struct builder *builder, const char *path, struct read_error *error)
{
    const char *name = basename(path);
    bool named_like_ours =
        strncmp(name, "importtrace-", strlen("importtrace-")) == 0 && strstr(name, ".json");
    struct stat status;
    /* An editor's backup, or what `gzip --keep` made, would count its process twice. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || name[strlen(name) - 1] == '~' ||
        recognize_gzip_copy(path))
        return true;
    FILE *stream = fopen(path, "re");
    if (!stream)
        return !named_like_ours || refuse(error, path, strerror(errno));
    size_t before = builder->trace->process_count;
    bool read = file_is_gzip(fileno(stream)) ? read_pipe(builder, fileno(stream), path, true, error)
                                             : read_stream(builder, stream, path, true, error);
    builder->trace->skipped_files += named_like_ours && builder->trace->process_count == before;
    fclose(stream);
    return read;
}

static bool read_directory(struct builder *builder, const char *path, figures_finder *find_figures,
                           struct read_error *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, versionsort);
    if (count < 0)
        return refuse(error, path, strerror(errno));
    builder->trace->has_siblings = true;
    bool read = true;
    struct twins twins = {.find_figures = find_figures};
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        twins_before_file(&twins, builder->trace);
        if (read && name[0] != '.')
            read = read_member(builder, joined(&builder->trace->arena, path, name), error);
        if (read)
            twins_after_file(&twins, builder);
        free(entries[i]);
    }
    free(entries);
    twins_free(&twins);
    return read && (builder->trace->process_count ||
                    refuse(error, path, "there is no trace in this directory"));
}

static struct trace *finish(struct builder *builder, bool read, const char *path,
                            struct read_error *error)
{
    struct trace *trace = builder_finish(builder);
    if (read && (!builder->problem || refuse(error, path, builder->problem)))
        return trace;
    trace_free(trace);
    return NULL;
}

struct trace *trace_read_folded(const char *path, figures_finder *find_figures,
                                struct read_error *error)
{
    struct builder builder;
    builder_start(&builder);
    bool read = is_directory(path) ? read_directory(&builder, path, find_figures, error)
                                   : read_file(&builder, path, error);
    return finish(&builder, read, path, error);
}

struct trace *trace_read(const char *path, struct read_error *error)
{
    return trace_read_folded(path, NULL, error);
}

bool trace_unfold(struct trace *trace, const struct process *process, struct read_error *error)
{
    size_t count = trace->process_count;
    struct builder builder = {.trace = trace, .closed_count = count};
    bool read = read_member(&builder, process->file, error);
    builder_close_processes(&builder);
    if (!read || builder.problem)
        return read && refuse(error, process->file, builder.problem);
    if (trace->process_count == count || trace->processes[count]->pid != process->pid)
        return refuse(error, process->file, "it was replaced or removed while it was being read");
    /* A running process may have gone on to exec, which is later than the rest of this reading. */
    while (trace->process_count > count + 1)
        process_free(trace->processes[--trace->process_count]);
    struct process *whole = trace->processes[--trace->process_count];
    whole->index = process->index;
    whole->parent = process->parent;
    process_free(trace->processes[whole->index]);
    trace->processes[whole->index] = whole;
    for (size_t i = whole->index; i < count; i++)
        if (trace->processes[i]->parent == process)
            trace->processes[i]->parent = whole;
    return true;
}

struct trace *trace_read_files(const char *const *paths, size_t count, struct read_error *error)
{
    struct builder builder;
    builder_start(&builder);
    builder.trace->has_siblings = true;
    bool read = true;
    for (size_t i = 0; read && i < count; i++)
        read = read_member(&builder, paths[i], error);
    read = read && (builder.trace->process_count || refuse(error, paths[0], "it holds no event"));
    return finish(&builder, read, paths[0], error);
}

struct trace *trace_read_member(const char *path, struct read_error *error)
{
    struct builder builder;
    builder_start(&builder);
    *error->message = '\0';
    bool read = read_member(&builder, path, error);
    if (read && builder.trace->skipped_files)
        read = read_file(&builder, path, error);
    return finish(&builder, read && builder.trace->process_count, path, error);
}

struct trace *trace_read_stream(FILE *stream, const char *name, struct read_error *error)
{
    struct builder builder;
    builder_start(&builder);
    return finish(&builder, read_stream(&builder, stream, name, false, error), name, error);
}

static int is_run(const struct dirent *entry)
{
    int end = 0;
    sscanf(entry->d_name, "run-%*[0-9]%n", &end);
    return end && !entry->d_name[end];
}

struct runs runs_list(const char *path)
{
    struct runs runs = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_run, versionsort);
    for (int i = 0; i < count; i++) {
        const char *run = joined(&runs.arena, path, entries[i]->d_name);
        if (is_directory(run))
            APPEND(runs.paths, runs.count, run);
        free(entries[i]);
    }
    free(entries);
    if (!runs.count)
        APPEND(runs.paths, runs.count, arena_printf(&runs.arena, "%s", path));
    return runs;
}

void runs_free(struct runs *runs)
{
    free(runs->paths);
    arena_free(&runs->arena);
}

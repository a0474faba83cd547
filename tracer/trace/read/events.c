#include "trace/read/events.h"

#include <string.h>

#include "trace/read/envelope.h"
#include "trace/read/import_names.h"
#include "trace/read/json_args.h"
#include "trace/read/rows.h"
#include "trace/read/splitter.h"
#include "trace/rows.h"
#include "trace/write/identity.h"

enum {
    MOST_LOST_ENDS = 64
};

/* The functions that return a string give NULL on success, else the cause of the failure. */

struct reading {
    struct builder *builder;
    const char *path;
    struct process *process; /* of the latest event */
    struct track *track;     /* of the latest span */
    struct lookup processes; /* by pid: files can be joined into one */
    struct splitter splitter;
    struct args_reader args;
    struct rows_reader rows;
    struct arena scratch; /* for one event */
};

/* METADATA_COUNT for any other event. */
static enum metadata_kind metadata_kind_of(const struct envelope *event)
{
    if (event->phase != 'M' || !event->name)
        return METADATA_COUNT;
    return schema_find(metadata_names, METADATA_COUNT, event->name, strlen(event->name));
}

static const char *add_header(struct reading *reading, const struct envelope *event)
{
    reading->process = builder_process(reading->builder, reading->path, event->pid,
                                       event->time_ns > 0 ? event->time_ns : 0);
    lookup_put(&reading->processes, (struct lookup_key){.first = event->pid}, reading->process);
    /* Check this before reading the events. In the other order, a process could write more and exit
     * in between, and its trace would look complete. */
    reading->process->is_running =
        identity_liveness(arg_text(reading->process->header, KEY_IDENTITY)) != LIVENESS_GONE;
    int64_t format = arg_number(reading->process->header, KEY_FORMAT);
    if (format > TRACE_FORMAT)
        return arena_printf(&reading->scratch,
                            "the trace has format %lld, newer than the format %d that importtrace "
                            "%s reads; upgrade importtrace",
                            (long long)format, TRACE_FORMAT, IMPORTTRACE_VERSION);
    return format >= 1 ? NULL : "the header has no valid format number";
}

/* A fork counts as running only until it calls exec. After that it either is not Python, or has a
 * trace of its own that tells whether it runs. */
static void add_child(struct process *process, struct metadata metadata, bool is_fork)
{
    enum liveness liveness = identity_liveness(arg_text(metadata.args, KEY_IDENTITY));
    bool is_running = is_fork ? liveness == LIVENESS_FORKED : liveness != LIVENESS_GONE;
    int64_t count = arg_number(metadata.args, KEY_COUNT);
    if (is_fork)
        process->fork_count += count > 0 && count <= INT32_MAX ? (size_t)count : 1;
    APPEND(process->children, process->child_count,
           (struct child){metadata.time_ns, metadata.args, is_running});
}

static void add_metadata(struct reading *reading, const struct envelope *event)
{
    struct process *process = reading->process;
    struct metadata metadata = {event->time_ns, builder_take_args(reading->builder)};
    if (metadata.time_ns > process->end_ns)
        process->end_ns = metadata.time_ns;
    enum metadata_kind kind = metadata_kind_of(event);
    if (kind == METADATA_PATH) {
        APPEND(process->paths, process->path_count, metadata);
    } else if (kind == METADATA_NOTE) {
        APPEND(process->notes, process->note_count, metadata);
    } else if (kind == METADATA_USE) {
        APPEND(process->uses, process->use_count, metadata);
    } else if (kind == METADATA_REPORTED) {
        APPEND(process->reported, process->reported_count, metadata);
    } else if (kind == METADATA_WARNING) {
        APPEND(process->warnings, process->warning_count, metadata);
    } else if (kind == METADATA_UNCAUGHT) {
        process->uncaught = metadata.args;
        process->uncaught_ns = metadata.time_ns;
    } else if (kind == METADATA_RUN) {
        process->run = metadata.args;
    } else if (kind == METADATA_END) {
        process->end = metadata.args;
        process->end_reason = arg_text_or(metadata.args, KEY_REASON, END_EXIT);
    } else if (kind == METADATA_FORK || kind == METADATA_CHILD) {
        add_child(process, metadata, kind == METADATA_FORK);
    } else if (kind == METADATA_PROCESS_NAME) {
        process->name = arg_text(metadata.args, KEY_NAME);
    } else if (kind == METADATA_THREAD_NAME) {
        builder_track(reading->builder, process, event->tid)->name =
            arg_text(metadata.args, KEY_NAME);
    }
}

/* A recorder that lost events leaves ends without beginnings, and the reverse. */
static void end_span(struct reading *reading, const struct envelope *event, struct track *track)
{
    const struct span *span = track->open;
    for (int skipped = 0; span; span = ++skipped < MOST_LOST_ENDS ? span->parent : NULL)
        if (span->category == event->category &&
            (!event->name || strcmp(span->name, event->name) == 0))
            break;
    if (!span) {
        reading->process->unmatched_ends++;
        return;
    }
    while (track->open != span)
        builder_abandon(track, event->time_ns);
    builder_end(reading->builder, track, event->time_ns);
}

static struct track *track_of(struct reading *reading, const struct envelope *event)
{
    if (event->category == CATEGORY_REPEAT && event->phase == 'i')
        return &reading->process->counts;
    const struct track *latest = reading->track;
    if (!latest || latest->id != event->tid || latest->process != reading->process)
        reading->track = builder_track(reading->builder, reading->process, event->tid);
    return reading->track;
}

static const char *add_span(struct reading *reading, const struct envelope *event)
{
    if (event->time_ns < 0 || event->duration_ns < 0)
        return "an event's ts or dur is missing, negative or out of range";
    struct builder *builder = reading->builder;
    struct track *track = track_of(reading, event);
    if (event->phase == 'E') {
        end_span(reading, event, track);
        return NULL;
    }
    enum category category = event->category;
    /* The analysis treats a module that was put in sys.modules as one that loaded in no time. */
    if (category == CATEGORY_REGISTERED) {
        builder_text(builder, KEY_KIND, category_names[category]);
        builder_text(builder, KEY_RESULT, RESULT_LOADED);
        category = CATEGORY_MODULE;
    }
    const char *name = event->name ? event->name : "";
    if (event->category == CATEGORY_MODULE && track->open &&
        track->open->category == CATEGORY_IMPORT &&
        arg_number(reading->process->header, KEY_FORMAT) > 1)
        import_set_step(builder, track->open, name);
    builder_begin(builder, track, category, name, event->time_ns);
    if (event->phase != 'B')
        builder_end(builder, track, event->time_ns + (event->phase == 'X') * event->duration_ns);
    return builder->problem;
}

static void choose_process(struct reading *reading, const struct envelope *event)
{
    if (reading->process->pid != event->pid) {
        struct lookup_key pid = {.first = event->pid};
        reading->process = lookup_get(&reading->processes, pid) ?: reading->process;
    }
}

static bool holds_rows(const struct envelope *event)
{
    return event->phase == 'M' && event->name && strcmp(event->name, META_ROWS) == 0;
}

/* `list` is the text of the rows from its opening bracket. */
static const char *add_rows(struct reading *reading, const struct envelope *event, const char *list,
                            const char *end)
{
    choose_process(reading, event);
    return rows_read(&reading->rows, track_of(reading, event), event->time_ns, list, end);
}

/* Its args are set on the builder already. */
static const char *add_event(struct reading *reading, const struct envelope *event)
{
    if (metadata_kind_of(event) == METADATA_HEADER)
        return add_header(reading, event);
    if (!reading->process)
        return "it is JSON, but does not start with importtrace's header event";
    choose_process(reading, event);
    const char *cause = NULL;
    if (event->phase == 'M')
        add_metadata(reading, event);
    else if (event->category != CATEGORY_COUNT && event->phase && strchr("BEXiI", event->phase))
        cause = add_span(reading, event);
    else
        reading->process->unknown_events++;
    builder_share_args(reading->builder, NULL);
    return cause;
}

static const char *add_json_event(struct reading *reading)
{
    const cJSON *args,
        *object = cJSON_ParseWithLength(reading->splitter.event, reading->splitter.length);
    if (!object)
        return reading->process ? "an event is not valid JSON"
                                : "its first event is not valid JSON";
    struct envelope event = envelope_from_json(object, &args);
    if (reading->process && holds_rows(&event)) {
        const cJSON *rows = cJSON_GetObjectItemCaseSensitive(args, "rows");
        const char *list = cJSON_PrintUnformatted(rows) ?: "";
        return add_rows(reading, &event, list, list + strlen(list));
    }
    args_from_json(&reading->args, args);
    return add_event(reading, &event);
}

static const char *add_torn_event(struct reading *reading)
{
    const char *text = reading->splitter.event;
    if (!reading->process && strncmp(text, HEADER_START, strlen(HEADER_START)) == 0)
        reading->process = builder_process(reading->builder, reading->path, 0, 0);
    /* Only the last event may be cut short. If whole events follow it, the file is damaged, and
     * ignoring them would hide imports. */
    if (strstr(text, "\n,{\""))
        return "an event is cut short, and more follow it";
    return reading->process ? NULL : "it ends inside its first event";
}

/* Adds the next line if it is one event as the writer lays it out. */
static bool add_written_line(struct reading *reading, const char **cause)
{
    struct envelope event;
    size_t length;
    const char *line = reading->process ? splitter_peek_line(&reading->splitter, &length) : NULL;
    const char *args = line ? envelope_from_line(line, &event, &reading->scratch) : NULL;
    if (!args || line[length - 1] != '}')
        return false;
    size_t args_length = (size_t)(line + length - 1 - args);
    bool is_rows = holds_rows(&event);
    if (is_rows ? !rows_are_plain(args, args_length)
                : !args_from_text(&reading->args, args, args_length))
        return false;
    splitter_take_line(&reading->splitter, length);
    *cause = is_rows ? add_rows(reading, &event, strchr(args, '['), args + args_length - 1)
                     : add_event(reading, &event);
    return true;
}

static const char *add_events(struct reading *reading)
{
    const char *cause = NULL;
    while (!cause) {
        arena_reset(&reading->scratch);
        if (add_written_line(reading, &cause))
            continue;
        switch (splitter_next(&reading->splitter)) {
        case SPLIT_EVENT:
            cause = add_json_event(reading);
            break;
        case SPLIT_END:
            return reading->process ? NULL : "it is empty";
        case SPLIT_TORN:
            return add_torn_event(reading);
        case SPLIT_STRAY_TEXT:
            return reading->process ? "text that is not an event is mixed into the trace"
                                    : "it is not a JSON list of events";
        case SPLIT_TOO_LONG:
            return "an event is longer than 4 MiB, which is the limit";
        case SPLIT_TOO_DEEP:
            return "an event nests more than 32 deep, which is the limit";
        }
    }
    return cause;
}

enum events_result events_read(struct builder *builder, FILE *stream, const char *path, char *cause,
                               size_t cause_size)
{
    struct reading reading = {.builder = builder, .path = path, .args.builder = builder};
    reading.rows = (struct rows_reader){.args = &reading.args, .scratch = &reading.scratch};
    splitter_start(&reading.splitter, stream);
    cjson_use_arena(&reading.scratch);
    const char *problem = add_events(&reading);
    if (problem && reading.process)
        snprintf(cause, cause_size, "line %zu: %s", splitter_line(&reading.splitter), problem);
    else if (problem)
        snprintf(cause, cause_size, "%s", problem);
    cjson_use_arena(NULL);
    arena_free(&reading.scratch);
    rows_reader_free(&reading.rows);
    lookup_free(&reading.processes);
    splitter_free(&reading.splitter);
    return !problem ? EVENTS_READ : reading.process ? EVENTS_REFUSED : EVENTS_FOREIGN;
}

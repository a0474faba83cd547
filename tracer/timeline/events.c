#include "timeline/events.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "timeline/splitter.h"

/* Microseconds. A time plus a duration, in nanoseconds, must fit in 63 bits. */
#define LATEST_TIME 4e15

struct event {
    const char *phase, *category, *name;
    const cJSON *args;
    double time, duration, pid, tid;
};

struct reading {
    struct builder *builder;
    const char *path;
    struct process *process; /* of the latest event */
    struct lookup processes; /* by pid: files can be joined into one */
    enum key keys[256];      /* a guess for each hash of a key's name */
};

/* cJSON's hooks take no context. An arena spares it some thirty malloc calls an event. */
static struct arena json_arena;

static void *json_allocate(size_t size)
{
    return arena_bytes(&json_arena, size);
}

static void json_release(void *pointer)
{
    (void)pointer;
}

static enum key key_named(struct reading *reading, const char *name)
{
    uint8_t hash = 0;
    for (const char *letter = name; *letter; letter++)
        hash = (uint8_t)(hash * 31 + *letter);
    if (strcmp(key_names[reading->keys[hash]], name) == 0)
        return reading->keys[hash];
    for (enum key key = 0; key < KNOWN_KEYS; key++)
        if (strcmp(key_names[key], name) == 0)
            return reading->keys[hash] = key;
    return KNOWN_KEYS;
}

static void set_list(struct builder *builder, enum key key, const cJSON *array)
{
    const char **items = json_allocate((size_t)cJSON_GetArraySize(array) * sizeof *items);
    size_t count = 0;
    for (const cJSON *item = array->child; item; item = item->next)
        if (item->valuestring)
            items[count++] = item->valuestring;
    builder_list(builder, key, items, count);
}

static void set_args(struct reading *reading, const struct event *event)
{
    for (const cJSON *arg = event->args ? event->args->child : NULL; arg; arg = arg->next) {
        enum key key = key_named(reading, arg->string);
        if (key == KNOWN_KEYS)
            continue;
        if (arg->valuestring)
            builder_text(reading->builder, key, arg->valuestring);
        else if (cJSON_IsNumber(arg))
            builder_number(reading->builder, key, arg->valuedouble);
        else if (cJSON_IsBool(arg))
            builder_flag(reading->builder, key, cJSON_IsTrue(arg));
        else if (cJSON_IsArray(arg))
            set_list(reading->builder, key, arg);
    }
}

static struct event event_from(const cJSON *object)
{
    struct event event = {.phase = "", .category = "", .time = NAN};
    for (const cJSON *member = object->child; member; member = member->next) {
        const char *key = member->string;
        if (member->valuestring) {
            if (strcmp(key, "ph") == 0)
                event.phase = member->valuestring;
            else if (strcmp(key, "cat") == 0)
                event.category = member->valuestring;
            else if (strcmp(key, "name") == 0)
                event.name = member->valuestring;
        } else if (cJSON_IsNumber(member)) {
            if (strcmp(key, "ts") == 0)
                event.time = member->valuedouble;
            else if (strcmp(key, "pid") == 0)
                event.pid = member->valueint;
            else if (strcmp(key, "tid") == 0)
                event.tid = fmax(-0x1p53, fmin(member->valuedouble, 0x1p53));
            else if (strcmp(key, "dur") == 0)
                event.duration = member->valuedouble;
        } else if (cJSON_IsObject(member) && strcmp(key, "args") == 0) {
            event.args = member;
        }
    }
    return event;
}

static bool is_time(double microseconds)
{
    return microseconds >= 0 && microseconds <= LATEST_TIME;
}

static int64_t nanoseconds(double microseconds)
{
    return is_time(microseconds) ? llround(microseconds * 1000) : 0;
}

static bool is_metadata(const struct event *event, const char *name)
{
    return event->phase[0] == 'M' && event->name && strcmp(event->name, name) == 0;
}

static struct lookup_key pid_key(const struct event *event)
{
    return (struct lookup_key){.first = (uintptr_t)(int64_t)event->pid};
}

static const char *add_header(struct reading *reading, const struct event *event)
{
    set_args(reading, event);
    reading->process = builder_process(reading->builder, reading->path, (int64_t)event->pid,
                                       nanoseconds(event->time));
    lookup_put(&reading->processes, pid_key(event), reading->process);
    int64_t format = arg_number(reading->process->header, KEY_FORMAT);
    if (format > TRACE_FORMAT)
        return arena_printf(&json_arena,
                            "the trace has format %lld, newer than the format %d that importtrace "
                            "%s reads; upgrade importtrace",
                            (long long)format, TRACE_FORMAT, IMPORTTRACE_VERSION);
    return format == TRACE_FORMAT ? NULL : "the header has no valid format number";
}

static void add_metadata(struct reading *reading, const struct event *event)
{
    struct process *process = reading->process;
    set_args(reading, event);
    struct metadata metadata = {nanoseconds(event->time), builder_take_args(reading->builder)};
    if (metadata.time_ns > process->end_ns)
        process->end_ns = metadata.time_ns;
    if (is_metadata(event, META_PATH))
        APPEND(process->paths, process->path_count, metadata);
    else if (is_metadata(event, META_NOTE))
        APPEND(process->notes, process->note_count, metadata);
    else if (is_metadata(event, META_UNCAUGHT))
        process->uncaught = metadata.args;
    else if (is_metadata(event, META_END))
        process->end_reason = arg_text_or(metadata.args, KEY_REASON, "exit");
    else if (is_metadata(event, META_PROCESS_NAME))
        process->name = arg_text(metadata.args, KEY_NAME);
    else if (is_metadata(event, META_THREAD_NAME))
        builder_track(reading->builder, process, (int64_t)event->tid)->name =
            arg_text(metadata.args, KEY_NAME);
}

/* A recorder that lost events leaves ends without beginnings, and the reverse. */
static void end_span(struct reading *reading, const struct event *event, struct track *track,
                     enum category category)
{
    enum {
        MOST_LOST_ENDS = 64
    };
    const struct span *span = track->open;
    for (int skipped = 0; span; span = ++skipped < MOST_LOST_ENDS ? span->parent : NULL)
        if (span->category == category && (!event->name || strcmp(span->name, event->name) == 0))
            break;
    if (!span) {
        reading->process->unmatched_ends++;
        return;
    }
    while (track->open != span)
        builder_abandon(track, nanoseconds(event->time));
    set_args(reading, event);
    builder_end(reading->builder, track, nanoseconds(event->time));
}

static const char *add_span(struct reading *reading, const struct event *event)
{
    enum category category = 0;
    while (category < CATEGORY_COUNT && strcmp(category_names[category], event->category) != 0)
        category++;
    char phase = event->phase[0];
    if (category == CATEGORY_COUNT || !strchr("BEXiI", phase))
        return NULL;
    if (!is_time(event->time) || !is_time(event->duration))
        return "an event's ts or dur is missing, negative or out of range";
    struct builder *builder = reading->builder;
    struct track *track = builder_track(builder, reading->process, (int64_t)event->tid);
    if (phase == 'E') {
        end_span(reading, event, track, category);
        return NULL;
    }
    set_args(reading, event);
    int64_t start_ns = nanoseconds(event->time);
    builder_begin(builder, track, category, event->name ? event->name : "", start_ns);
    if (phase != 'B')
        builder_end(builder, track, start_ns + nanoseconds(event->duration));
    return builder->problem;
}

/* Like the other steps, returns the cause of a failure, or NULL. */
static const char *add_event(struct reading *reading, const char *text, size_t length)
{
    arena_reset(&json_arena);
    const cJSON *object = cJSON_ParseWithLength(text, length);
    if (!object)
        return "an event is not valid JSON";
    struct event event = event_from(object);
    if (is_metadata(&event, META_HEADER))
        return add_header(reading, &event);
    if (!reading->process)
        return "it is JSON, but does not start with importtrace's header event";
    if (reading->process->pid != (int64_t)event.pid) {
        struct process *other = lookup_get(&reading->processes, pid_key(&event));
        reading->process = other ? other : reading->process;
    }
    if (event.phase[0] == 'M')
        add_metadata(reading, &event);
    else if (event.phase[0])
        return add_span(reading, &event);
    return NULL;
}

static const char *add_torn_event(struct reading *reading, const struct splitter *splitter)
{
    static const char header[] = "{\"ph\":\"M\",\"name\":\"" META_HEADER "\"";
    if (!reading->process && strncmp(splitter->event, header, strlen(header)) == 0)
        reading->process = builder_process(reading->builder, reading->path, 0, 0);
    /* Whole events after it mean damage in mid-file, and ignoring them would hide imports. */
    if (strstr(splitter->event, "\n,{\""))
        return "an event is cut short, and more follow it";
    return reading->process ? NULL : "it ends inside its first event";
}

static const char *add_events(struct reading *reading, struct splitter *splitter)
{
    const char *cause = NULL;
    while (!cause) {
        switch (splitter_next(splitter)) {
        case SPLIT_EVENT:
            cause = add_event(reading, splitter->event, splitter->length);
            break;
        case SPLIT_END:
            return reading->process ? NULL : "it is empty";
        case SPLIT_TORN:
            return add_torn_event(reading, splitter);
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
    struct reading reading = {.builder = builder, .path = path};
    struct splitter splitter;
    splitter_start(&splitter, stream);
    cJSON_InitHooks(&(cJSON_Hooks){json_allocate, json_release});
    const char *problem = add_events(&reading, &splitter);
    cJSON_InitHooks(NULL);
    if (problem && reading.process)
        snprintf(cause, cause_size, "line %zu: %s", splitter_line(&splitter), problem);
    else if (problem)
        snprintf(cause, cause_size, "%s", problem);
    arena_free(&json_arena);
    lookup_free(&reading.processes);
    splitter_free(&splitter);
    return !problem ? EVENTS_READ : reading.process ? EVENTS_REFUSED : EVENTS_FOREIGN;
}

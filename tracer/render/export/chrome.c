/* One closed file of Chrome's Trace Event format, with every span of every process. It has no
 * header of ours, so that it is never read as a second copy of the traces beside it. */
#include <inttypes.h>

#include "analysis/describe.h"
#include "render/export/exporter.h"
#include "render/json/parts.h"
#include "trace/read/recognize.h"

#define FIRST_SPARE_PID ((1 << 22) + 1) /* above all that Linux gives out */

struct chrome {
    struct json json;
    struct lookup pids; /* those in use */
    int64_t pid, next_spare_pid;
};

/* Leaves its `args` open. */
static void open_event(struct chrome *chrome, const char *phase, const char *category,
                       const char *name, int64_t track, int64_t start_ns, int64_t end_ns)
{
    struct json *json = &chrome->json;
    json_object(json, NULL);
    json_string(json, "ph", phase);
    json_string(json, "cat", category);
    json_string(json, "name", name);
    json_microseconds(json, "ts", start_ns);
    if (*phase == 'X')
        json_microseconds(json, "dur", end_ns - start_ns);
    json_integer(json, "pid", chrome->pid);
    json_integer(json, "tid", track);
    json_object(json, "args");
}

static void close_event(struct json *json, const struct args *args)
{
    for (size_t i = 0; i < args_count(args); i++)
        if (args_at(args, i).key != KEY_STDLIB_MODULES)
            json_arg(json, args, args_at(args, i).key);
    json_end(json);
    json_end(json);
}

static void put_name(struct chrome *chrome, const char *kind, int64_t track, const char *key,
                     const char *value)
{
    open_event(chrome, "M", "__metadata", kind, track, 0, 0);
    json_string(&chrome->json, key, value);
    close_event(&chrome->json, NULL);
}

static void put_instant(struct chrome *chrome, const struct process *process,
                        enum metadata_kind kind, struct metadata metadata)
{
    open_event(chrome, "i", "process", metadata_names[kind], process->pid, metadata.time_ns, 0);
    close_event(&chrome->json, metadata.args);
}

/* Processes of two containers, or the two sides of an exec, can share a pid. */
static void choose_pid(struct chrome *chrome, int64_t pid)
{
    while (lookup_get(&chrome->pids, (struct lookup_key){.first = (uintptr_t)pid}))
        pid = chrome->next_spare_pid++;
    lookup_put(&chrome->pids, (struct lookup_key){.first = (uintptr_t)pid}, chrome);
    chrome->pid = pid;
}

static void put_process(struct chrome *chrome, const struct exported_process *exported)
{
    struct json *json = &chrome->json;
    const struct process *process = exported->process;
    put_name(chrome, metadata_names[METADATA_PROCESS_NAME], process->pid, "name",
             arena_printf(exported->arena, "%s %" PRId64 "%s: %s", exported->role, process->pid,
                          exported->complete ? "" : " (incomplete)", exported->name));
    if (exported->label_count)
        put_name(chrome, "process_labels", process->pid, "labels", exported->label_text);
    for (size_t i = 0; i < process->track_count; i++)
        put_name(chrome, metadata_names[METADATA_THREAD_NAME], process->tracks[i]->id, "name",
                 words_track(exported->arena, process->tracks[i]));
    open_event(chrome, "i", "process", "start", process->pid, process->start_ns, 0);
    json_string(json, "process_id", exported->id.text);
    json_string(json, "ending", exported->ending);
    json_boolean(json, "complete", exported->complete);
    close_event(json, process->header);
    for (size_t i = 0; i < process->note_count; i++)
        put_instant(chrome, process, METADATA_NOTE, process->notes[i]);
    if (process->uncaught)
        put_instant(chrome, process, METADATA_UNCAUGHT,
                    (struct metadata){process->uncaught_ns, process->uncaught});
}

static void add(void *state, const struct exported_process *exported)
{
    struct chrome *chrome = state;
    const struct process *process = exported->process;
    choose_pid(chrome, process->pid);
    put_process(chrome, exported);
    for (size_t i = 0; i < process->span_count + process->traceback_span_count; i++) {
        const struct span *span = process->spans[i];
        bool lasts = span_elapsed(span) || span->first_child || span->unfinished;
        open_event(chrome, lasts ? "X" : "i", category_names[span->category], span->name,
                   span->track == &process->counts ? process->pid : span->track->id, span->start_ns,
                   span->end_ns);
        if (i >= process->span_count)
            json_boolean(&chrome->json, "for_traceback", true);
        if (span->unfinished)
            json_boolean(&chrome->json, "unfinished", true);
        close_event(&chrome->json, span->args);
    }
}

static void *start(struct output *out)
{
    struct chrome *chrome = arena_array(&out->arena, 1, sizeof *chrome);
    *chrome = (struct chrome){.json = json_start(out->stream), .next_spare_pid = FIRST_SPARE_PID};
    json_array(&chrome->json, "traceEvents");
    put_name(chrome, EXPORT_EVENT, 0, "version", IMPORTTRACE_VERSION);
    return chrome;
}

static void finish(void *state)
{
    struct chrome *chrome = state;
    json_end(&chrome->json);
    json_end(&chrome->json);
    lookup_free(&chrome->pids);
}

const struct exporter exporter_chrome = {
    .name = "chrome", .start = start, .add = add, .finish = finish};

/* Makes a model from events. Set an event's args, then call the function that takes them:
 *
 *     builder_text(builder, KEY_RECORDER, RECORDER_IMPORTTIME);
 *     struct track *track = builder_track(builder, builder_process(builder, path, 0, 0), 0);
 *     builder_begin(builder, track, CATEGORY_MODULE, "json", 0);
 *     builder_text(builder, KEY_RESULT, RESULT_LOADED);
 *     builder_end(builder, track, 1500);
 *
 * Strings are copied. A time earlier than the track's latest is moved up to it. Past a limit,
 * `problem` is set and further spans are ignored. */
#ifndef IMPORTTRACE_TRACE_READ_BUILDER_H
#define IMPORTTRACE_TRACE_READ_BUILDER_H

#include "trace/model.h"

enum {
    TRACE_MOST_DEPTH = 10000,
    TRACE_MOST_SPANS = 20000000
};

struct builder {
    struct trace *trace;
    const char *problem;
    struct lookup tracks;
    struct arg pending[KNOWN_KEYS];
    size_t pending_count;
    const struct args *shared;
    size_t closed_count;  /* of the trace's processes */
    int64_t all_spans_ns; /* in those */
};

void builder_start(struct builder *builder);

/* Any text in `arg` must be the trace's own copy. */
void builder_set(struct builder *builder, struct arg arg);
void builder_text(struct builder *builder, enum key key, const char *text);

/* Takes the args set so far, for metadata. */
const struct args *builder_take_args(struct builder *builder);

/* Replaces the args set so far with ones that were taken earlier, or with none. */
void builder_share_args(struct builder *builder, const struct args *args);

const char *builder_intern(struct builder *builder, const char *text);

/* Takes the args as the header. Set the result's end_reason unless it was cut short. */
struct process *builder_process(struct builder *builder, const char *file, int64_t pid,
                                int64_t time_ns);

/* Finds or adds it. */
struct track *builder_track(struct builder *builder, struct process *process, int64_t id);

void builder_begin(struct builder *builder, struct track *track, enum category category,
                   const char *name, int64_t time_ns);

/* Ends the innermost open span. */
void builder_end(struct builder *builder, struct track *track, int64_t time_ns);

/* Ends it as unfinished, and takes no args. */
void builder_abandon(struct track *track, int64_t time_ns);

/* Adds an importtrace_note, which the commands print. */
void builder_note(struct builder *builder, struct process *process, const char *kind,
                  const char *message);

/* Says that the processes so far get no more events: marks their open spans as unfinished, and adds
 * up their times. */
void builder_close_processes(struct builder *builder);

/* Closes the processes and hands over the trace, which the caller frees even if there is a
 * `problem`. */
struct trace *builder_finish(struct builder *builder);

#endif

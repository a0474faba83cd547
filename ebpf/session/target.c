#include "ebpf/session/target.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/output.h"
#include "base/sudo.h"
#include "base/words.h"
#include "ebpf/kernel/requirements.h"
#include "ebpf/python/process.h"
#include "trace/write/labels.h"

void target_note(struct target *target, const char *kind, uint64_t count, uint64_t cost_ns,
                 const char *format, ...)
{
    struct writer *writer = &target->writer;
    struct arena arena = {0};
    va_list values;
    va_start(values, format);
    writer_metadata(writer, METADATA_NOTE, timeline_main_clock(&target->timeline), 0);
    writer_string(writer, KEY_KIND, kind);
    writer_string(writer, KEY_MESSAGE, arena_vprintf(&arena, format, values));
    va_end(values);
    if (count)
        writer_integer(writer, KEY_COUNT, count);
    if (cost_ns)
        writer_microseconds(writer, KEY_COST_US, cost_ns);
    writer_done(writer);
    arena_free(&arena);
}

bool target_has_probes(const struct target *target, enum probe_group group)
{
    return target->links[group].count > 0;
}

void target_drop_probes(struct target *target, enum probe_group group)
{
    links_remove(&target->links[group]);
    if (group == GROUP_HITS)
        timeline_ignore_imports(&target->timeline);
}

static void target_free(struct target *target)
{
    kernel_remove_target(target->kernel, target->id);
    for (enum probe_group group = 0; group < GROUP_COUNT; group++)
        links_remove(&target->links[group]);
    timeline_free(&target->timeline);
    free(target);
}

/* Returns 0 or an errno. The probes all begin to record at one moment, after the last is set. */
static int set_probes(struct target *target, bool loads_only)
{
    const struct binary *binary = target->python.binary;
    const struct interpreter *python = &binary->interpreter;
    uint64_t bias = target->python.bias;
    for (enum probe_group group = 0; group < (loads_only ? GROUP_HITS : GROUP_COUNT); group++) {
        struct link_request request = {.pid = target->python.pid,
                                       .binary = binary->file,
                                       .target = target->id,
                                       .uprobes = &python->groups[group]};
        int error = links_set(&target->links[group], target->kernel->program, request);
        if (error)
            return error;
    }
    target->shared = (struct shared_target){.layout = python->layout,
                                            .runtime = python->runtime + bias,
                                            .none = python->none + bias,
                                            .code_start = target->python.code_start,
                                            .code_end = target->python.code_end};
    target->timeline.start_ns = writer_now_ns();
    return kernel_add_target(target->kernel, target->id, &target->shared);
}

struct creation {
    struct target *target;
    struct target_settings settings;
};

static bool create_trace(void *context)
{
    const struct creation *creation = context;
    struct target *target = creation->target;
    return writer_open(&target->writer, creation->settings.destination, target->python.pid,
                       creation->settings.claim, (uint64_t)WRITER_DEFAULT_LIMIT_MB << 20,
                       RECORDER_EBPF, target->timeline.start_ns);
}

static void write_header(struct target *target, struct target_settings settings)
{
    bool has_hits = target_has_probes(target, GROUP_HITS);
    header_describe(&target->header);
    writer_flag(&target->writer, KEY_FORKED, settings.forked);
    writer_flag(&target->writer, KEY_ATTACHED, settings.attached);
    writer_string(&target->writer, KEY_HITS, has_hits ? HITS_COUNTED : HITS_NONE);
    struct arena arena = {0};
    labels_write(&target->writer, process_labels(target->python.pid, &arena),
                 process_variable(target->python.pid, "TRACEPARENT", &arena));
    arena_free(&arena);
    writer_done(&target->writer);
    header_write_path(&target->header);
    target_note(
        target, NOTE_BLIND_SPOT, 0, 0,
        "The probes do not see garbage collections, lock waits, side effects, memory, "
        "path-entry finders, or calls of import_module for a module that is already loaded.");
    if (!has_hits && !settings.loads_only)
        target_note(target, NOTE_BLIND_SPOT, 0, 0,
                    "This build of Python has no unwind table that shows where its import function "
                    "returns, so only loads were probed.");
    writer_flush(&target->writer);
}

struct target *target_start(struct kernel *kernel, const struct located *python,
                            struct target_settings settings)
{
    struct target *target = memory_array(1, sizeof *target);
    target->kernel = kernel;
    target->id = ++kernel->last_target;
    target->python = *python;
    target->python.path = intern_string(&target->timeline.strings, python->path);
    target->header = (struct header){.python = &target->python, .timeline = &target->timeline};
    target->timeline.writer = &target->writer;
    target->timeline.old_line_tables = python->binary->interpreter.layout.old_code;
    int error = set_probes(target, settings.loads_only);
    struct creation creation = {target, settings};
    if (!error && (as_sudo_user(create_trace, &creation) || create_trace(&creation))) {
        write_header(target, settings);
        return target;
    }
    if (!error)
        fail("cannot write %s: %s; choose another place with -o", settings.destination,
             target->writer.problem);
    else if (error != ESRCH)
        requirements_explain(error, "");
    target_free(target);
    errno = error;
    return NULL;
}

void target_silence(struct target *target)
{
    kernel_read_target(target->kernel, target->id, &target->shared);
    kernel_remove_target(target->kernel, target->id);
}

static void note_costs_and_losses(struct target *target)
{
    const struct shared_target *shared = &target->shared;
    uint64_t incomplete = target->timeline.incomplete_fromlists;
    struct arena arena = {0};
    if (shared->lost)
        target_note(target, NOTE_LOST_EVENTS, shared->lost, 0,
                    "The tracer fell behind and lost %s of process %d. Imports may be missing, and "
                    "those that were in progress are cut short.",
                    words_count(&arena, shared->lost, "event"), target->python.pid);
    if (incomplete)
        target_note(target, NOTE_LOST_EVENTS, incomplete, 0,
                    "The probes kept only the first names of %s.",
                    words_count(&arena, incomplete, "very long fromlist"));
    if (target->timeline.unseen_returns)
        target_note(target, NOTE_LOST_EVENTS, target->timeline.unseen_returns, 0,
                    "No probe saw the end of %s, so their outcomes and times are incomplete.",
                    words_count(&arena, target->timeline.unseen_returns, "import"));
    if (shared->hits)
        target_note(target, NOTE_PROBE_COST, shared->hits, shared->cost_ns,
                    "The probes fired %s in process %d and cost it an estimated %s.",
                    words_count(&arena, shared->hits, "time"), target->python.pid,
                    words_time(&arena, (int64_t)shared->cost_ns));
    arena_free(&arena);
}

static void note_mismatch(struct target *target)
{
    static const char *const parts[] = {[MISMATCH_THREAD] = "thread state",
                                        [MISMATCH_FRAME] = "frame",
                                        [MISMATCH_DICT] = "dict",
                                        [MISMATCH_INTERPRETER] = "interpreter state"};
    const char *part = parts[target->shared.mismatch];
    locate_explain_build(&target->python, part);
    target_note(target, NOTE_LOST_EVENTS, 0, 0,
                "This build of Python differs in its %s from those that the probes know, so they "
                "stopped at its first imports. Do not rely on this trace.",
                part);
}

bool target_finish(struct target *target, const char *reason)
{
    struct writer *writer = &target->writer;
    target_silence(target);
    if (target->shared.lost > target->timeline.lost)
        timeline_abandon(&target->timeline);
    header_write_path(&target->header);
    timeline_finish(&target->timeline);
    bool fits = !target->shared.mismatch;
    if (!fits)
        note_mismatch(target);
    note_costs_and_losses(target);
    writer_close(writer, reason);
    if (writer->problem)
        fail("cannot write %s: %s; the trace stops short", writer->file.path, writer->problem);
    else if (writer->reached_limit)
        fail("%s reached the size limit of %d MB, and recording stopped there", writer->file.path,
             WRITER_DEFAULT_LIMIT_MB);
    target_free(target);
    return fits;
}

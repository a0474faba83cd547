#include "trace/read/events.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/lines.h"
#include "trace/read/importtime_crash.h"
#include "trace/read/importtime_line.h"

/* A module's line is written when it has loaded, and so comes after those of its imports. */
struct entry {
    struct log_line line;
    uint32_t depth;
    int64_t duration_us;
    bool is_repeat; /* a line below it is the real load of its module */
    struct entry *parent, *first_child, *next_sibling;
};

struct log {
    struct builder *builder;
    const char *path;
    struct entry *entries; /* since the latest header */
    size_t count;
    struct process *process; /* the latest */
    struct log_crash crash;
    size_t processes, damaged, negative, mismatched, orphans;
    int64_t sum_us;
    bool hits;
    bool unnamed;   /* the latest line stopped before its name */
    size_t wrapped; /* lines whose end is on the next one */
};

/* Guesses the depth of a cached import. Python does not indent its name, but pads it on the left to
 * two columns a level, so a long name hides the depth. Two facts narrow it down: the depth never
 * falls between two loads, and importlib imports _io from inside each module that has a file. Of
 * the depths that remain possible, this takes the outermost. */
static uint32_t depth_of_hit(const struct log_line *line, uint32_t least, uint32_t most)
{
    size_t width = line->indent + strlen(line->name), depth = line->indent / 2;
    if (line->indent && width % 2 == 0 && width / 2 <= most)
        depth = width / 2;
    if (strcmp(line->name, "_io") == 0)
        depth = MAX(depth, 1);
    return (uint32_t)MIN(MAX(depth, least), most);
}

static void find_depths(struct log *log)
{
    uint32_t most = 0, least = 0;
    for (size_t i = log->count; i-- > 0;) {
        struct entry *entry = &log->entries[i];
        entry->depth = entry->line.kind == LOG_LOAD ? entry->line.indent / 2 : most;
        most = entry->depth + (entry->line.kind == LOG_LOAD);
    }
    for (size_t i = 0; i < log->count; i++) {
        struct entry *entry = &log->entries[i];
        if (entry->line.kind == LOG_HIT)
            entry->depth = depth_of_hit(&entry->line, least, entry->depth);
        least = entry->depth;
    }
}

/* Python rounds each figure up. Where that explains the difference, the cumulative time is kept as
 * printed, since the errors would add up in it. Otherwise self time is the one to trust. */
static void settle_duration(struct log *log, struct entry *entry, int64_t inner_us, size_t inner)
{
    const struct log_line *line = &entry->line;
    bool negative = line->self_us < 0 || line->cumulative_us < 0;
    bool agrees = llabs(line->cumulative_us - line->self_us - inner_us) <= (int64_t)inner + 1;
    entry->duration_us = MAX(agrees ? line->cumulative_us : inner_us + line->self_us, inner_us);
    log->negative += negative;
    log->mismatched += !negative && !agrees;
}

/* Returns the first outermost entry. While waiting for a parent, entries are linked backwards. */
static struct entry *nest(struct log *log)
{
    struct entry *waiting = NULL;
    for (size_t i = 0; i < log->count; i++) {
        struct entry *entry = &log->entries[i];
        int64_t inner_us = 0;
        size_t inner = 0;
        for (; entry->line.kind == LOG_LOAD && waiting && waiting->depth > entry->depth; inner++) {
            struct entry *child = waiting;
            waiting = child->next_sibling;
            child->parent = entry;
            child->next_sibling = entry->first_child;
            entry->first_child = child;
            inner_us += child->duration_us;
        }
        if (entry->line.kind == LOG_LOAD)
            settle_duration(log, entry, inner_us, inner);
        entry->next_sibling = waiting;
        waiting = entry;
    }
    struct entry *first = NULL;
    while (waiting) {
        struct entry *entry = waiting;
        waiting = entry->next_sibling;
        entry->next_sibling = first;
        first = entry;
        log->orphans += entry->depth > 0 && entry->line.kind == LOG_LOAD;
    }
    return first;
}

/* Finds loads that are logged twice. Python times `import a.b` as a whole, including the import of
 * `a`. If `a` imports `a.b` itself, the real load has a line inside that of `a`, and the outer
 * statement gets a second line for `a.b`. That outer line is the repeat. */
static void find_repeats(struct log *log)
{
    struct lookup latest = {0};
    for (size_t i = 0; i < log->count; i++) {
        struct entry *entry = &log->entries[i];
        if (entry->line.kind != LOG_LOAD)
            continue;
        const struct entry *first = entry,
                           *earlier = lookup_get(&latest, lookup_key_of(entry->line.name));
        while (earlier && first->first_child)
            first = first->first_child;
        entry->is_repeat = earlier && earlier >= first;
        lookup_put(&latest, lookup_key_of(entry->line.name), entry);
    }
    lookup_free(&latest);
}

/* A log has no clock, so imports are laid end to end, each with its self time last. */
static void add_spans(struct builder *builder, struct track *track, const struct entry *entry,
                      int64_t now_ns)
{
    while (entry) {
        bool hit = entry->line.kind == LOG_HIT;
        builder_text(builder, KEY_RESULT, hit ? RESULT_HIT : RESULT_LOADED);
        builder_begin(builder, track, hit || entry->is_repeat ? CATEGORY_IMPORT : CATEGORY_MODULE,
                      entry->line.name, now_ns);
        if (builder->problem)
            return;
        if (entry->first_child) {
            entry = entry->first_child;
            continue;
        }
        for (;; entry = entry->parent) {
            now_ns = track->open->start_ns + entry->duration_us * 1000;
            builder_end(builder, track, now_ns);
            if (entry->next_sibling || !entry->parent)
                break;
        }
        entry = entry->next_sibling;
    }
}

static void end_process(struct log *log)
{
    if (!log->count || log->builder->problem)
        return;
    struct builder *builder = log->builder;
    int64_t start_ns = log->process ? log->process->end_ns : 0, number = (int64_t)++log->processes;
    builder_text(builder, KEY_RECORDER, RECORDER_IMPORTTIME);
    log->process = builder_process(builder, log->path, number, start_ns);
    find_depths(log);
    const struct entry *first = nest(log);
    find_repeats(log);
    add_spans(builder, builder_track(builder, log->process, number), first, start_ns);
    if (!builder->problem)
        log_crash_end(&log->crash, builder, log->process);
    log->count = 0;
}

static void add_line(struct log *log, struct log_line line)
{
    log->damaged += line.kind == LOG_DAMAGED;
    log->crash.loads_since += line.kind == LOG_LOAD && log->crash.error;
    log->hits |= line.kind == LOG_HIT;
    log->sum_us += MAX(line.self_us, 0);
    if (line.kind == LOG_HEADER)
        end_process(log);
    if (line.kind != LOG_LOAD && line.kind != LOG_HIT)
        return;
    line.name = builder_intern(log->builder, line.name);
    APPEND(log->entries, log->count, (struct entry){.line = line});
}

/* A console that wraps a line leaves the name, or the end of the times, on a line of its own. */
static void note_wrapping(struct log *log, const char *text)
{
    const char *mark = strstr(text, "import time:"), *bar = mark ? strchr(mark, '|') : NULL;
    log->wrapped += log->unnamed && *text && !mark;
    bar = bar ? strchr(bar + 1, '|') : NULL;
    log->unnamed = mark && (!bar || !bar[1 + strspn(bar + 1, " ")]);
}

static void add_notes(struct log *log)
{
    builder_note(log->builder, log->process, NOTE_BLIND_SPOT,
                 "An -X importtime log has no files, lines, phases or outcomes. It counts failed "
                 "imports as modules, and misses most that importlib.import_module loads.");
    if (log->hits)
        builder_note(log->builder, log->process, NOTE_BLIND_SPOT,
                     "The log does not always show which module made a cached import, so "
                     "importers and retained times are estimates.");
    const struct {
        size_t count;
        const char *kind, *what;
    } oddities[] = {
        {log->processes > 1 ? log->processes : 0, NOTE_BLIND_SPOT,
         "Processes in the log, where each line counts for the latest to start"},
        {log->orphans, NOTE_LOST_EVENTS,
         "Modules whose importer is missing, as in a log that is cut short"},
        {log->negative, NOTE_BLIND_SPOT, "Negative times, which threads cause, counted as zero"},
        {log->mismatched, NOTE_BLIND_SPOT,
         "Modules whose time does not match the lines under them, because lines "
         "are missing or those of several threads or processes are mixed"},
        {log->damaged, NOTE_LOST_EVENTS, "Damaged lines left out"},
    };
    for (size_t i = 0; i < COUNT_OF(oddities); i++)
        if (oddities[i].count)
            builder_note(log->builder, log->process, oddities[i].kind,
                         arena_printf(&log->builder->trace->arena, "%s: %zu.", oddities[i].what,
                                      oddities[i].count));
}

enum events_result importtime_read(struct builder *builder, FILE *stream, const char *path,
                                   char *cause, size_t cause_size)
{
    struct log log = {.builder = builder, .path = path};
    struct lines lines = {.stream = stream};
    bool is_log = false;
    for (char *text; !lines.problem && (is_log || lines.bytes < MOST_BYTES_BEFORE_LOG) &&
                     (text = lines_next(&lines));) {
        note_wrapping(&log, text);
        struct log_line line = log_line_parse(text, lines.length);
        is_log |= log_line_is_evidence(line);
        add_line(&log, line);
        if (line.kind == LOG_OTHER && log.count)
            log_crash_read(&log.crash, builder, text);
        if (builder->trace->span_count + log.count > TRACE_MOST_SPANS)
            lines.problem = "the log has more than 20 million imports, which is the limit";
        if (log.sum_us > LOG_MOST_MICROSECONDS)
            lines.problem = "the times add up to more than a year, which is the limit";
    }
    /* Wrapping drops or adds spaces, which are all that shows a module's depth. */
    bool is_wrapped =
        log.wrapped > 2 && log.wrapped * 2 > log.damaged && log.wrapped * 20 > log.count;
    if (!lines.problem && !is_wrapped)
        end_process(&log);
    bool read = log.process && !lines.problem && !is_wrapped;
    if (read)
        add_notes(&log);
    else if (is_wrapped)
        snprintf(cause, cause_size,
                 "the lines of this -X importtime log are wrapped, as PowerShell does at the "
                 "console's width. Capture it again with: cmd /c \"python -X importtime app.py 2> "
                 "imports.log\"");
    else if (is_log && lines.problem)
        snprintf(cause, cause_size, "line %zu: %s", lines.number, lines.problem);
    else if (is_log)
        snprintf(cause, cause_size, "this -X importtime log lists no imports");
    free(log.entries);
    lines_free(&lines);
    return read ? EVENTS_READ : is_log || is_wrapped ? EVENTS_REFUSED : EVENTS_FOREIGN;
}

#include "cli/run/run_event.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/lines.h"
#include "base/output.h"
#include "trace/read/events.h"

enum {
    TAIL_BYTES = 64 * 1024
};

struct header {
    const char *path;
    pid_t pid, parent_pid;
    double start_us;
    const struct unrecorded *loss; /* why its recorder gave up, or NULL */
};

static double number_after(const char *line, const char *key)
{
    const char *found = strstr(line, key);
    return found ? strtod(found + strlen(key), NULL) : 0;
}

/* These files are as our writer has just left them. The pid is 0 for any that is not. */
static struct header header_of(const char *path)
{
    struct header header = {.path = path};
    struct lines lines = {.stream = fopen(path, "re")};
    if (!lines.stream)
        return header;
    const char *line = lines_next(&lines);
    if (line && strncmp(line, "[" HEADER_START, strlen("[" HEADER_START)) == 0) {
        header.pid = (pid_t)number_after(line, "\"pid\":");
        header.parent_pid = (pid_t)number_after(line, "\"parent_pid\":");
        header.start_us = number_after(line, "\"ts\":");
    }
    lines_free(&lines);
    fclose(lines.stream);
    return header;
}

/* The last lines of a trace that must stay last: its end and the "]", or else a torn line. */
struct tail {
    char text[TAIL_BYTES + 1];
    const char *kept; /* NULL if no line ends in `text` */
    size_t kept_length;
    off_t kept_at;
    bool has_end;
};

static void read_tail(int file, struct tail *tail)
{
    off_t size = lseek(file, 0, SEEK_END), start = MAX(size - TAIL_BYTES, 0);
    ssize_t length = MAX(pread(file, tail->text, TAIL_BYTES, start), 0);
    tail->text[length] = '\0';
    const char *line_end = memrchr(tail->text, '\n', (size_t)length);
    tail->has_end = length > 3 && strcmp(tail->text + length - 3, "\n]\n") == 0;
    if (tail->has_end)
        line_end = memrchr(tail->text, '\n', (size_t)length - 3);
    tail->kept = line_end && start + length == size ? line_end + 1 : NULL;
    tail->kept_length = tail->kept ? (size_t)(tail->text + length - tail->kept) : 0;
    tail->kept_at = size - (off_t)tail->kept_length;
}

/* On a full disk the trace is put back as it was. */
static bool insert(int file, const struct tail *tail, const char *event)
{
    const char *text = arena_printf(command_arena, "%s%s", event, tail->kept);
    if (pwrite(file, text, strlen(text), tail->kept_at) == (ssize_t)strlen(text))
        return true;
    if (pwrite(file, tail->kept, tail->kept_length, tail->kept_at) < 0 ||
        ftruncate(file, tail->kept_at + (off_t)tail->kept_length) != 0)
        fail("the last line of a trace may be damaged: %s", strerror(errno));
    return false;
}

/* A reader takes the latest time in a trace for the end of what is unfinished, so only a trace with
 * no end of its own is given the time of death. `ending` is NULL for the command's descendants. */
static const char *event_text(const struct header *header, const char *shared,
                              const struct ending *ending, bool wrapped, bool has_end)
{
    double death_us = ending ? (double)ending->time_ns / 1000 : header->start_us;
    const char *outcome =
        ending
            ? arena_printf(command_arena, ",\"%s\":%d,\"%s\":%d,\"%s\":%.0f,\"%s\":%s,\"%s\":%s",
                           key_names[KEY_STATUS], ending->status, key_names[KEY_SIGNAL],
                           ending->signal, key_names[KEY_LIFETIME_US], death_us - header->start_us,
                           key_names[KEY_WRAPPED], wrapped ? "true" : "false",
                           key_names[KEY_INTERRUPTED], ending->interrupted ? "true" : "false")
            : "";
    return arena_printf(command_arena,
                        ",{\"ph\":\"M\",\"name\":\"%s\",\"ts\":%.3f,\"pid\":%d,\"tid\":0,"
                        "\"args\":{%s%s}}\n",
                        metadata_names[METADATA_RUN], has_end ? header->start_us : death_us,
                        header->pid, shared, outcome);
}

static const char *lost_text(const struct header *header, struct losses lost)
{
    if (!lost.count)
        return "";
    const struct unrecorded *first = &lost.items[0];
    return arena_printf(
        command_arena,
        ",{\"ph\":\"M\",\"name\":\"%s\",\"ts\":%.3f,\"pid\":%d,\"tid\":0,"
        "\"args\":{\"%s\":\"%s\",\"%s\":%zu,\"%s\":%d,\"%s\":\"Process %d%s could not write a "
        "trace: %s. %s\"}}\n",
        metadata_names[METADATA_NOTE], header->start_us, header->pid, key_names[KEY_KIND],
        NOTE_LOST_CHILD, key_names[KEY_COUNT], lost.count, key_names[KEY_CHILD_PID], first->pid,
        key_names[KEY_MESSAGE], first->pid, lost.count > 1 ? " and others" : "", first->problem,
        loss_advice(first));
}

static const char *end_text(const struct header *header, const struct unrecorded *loss)
{
    return arena_printf(command_arena,
                        ",{\"ph\":\"M\",\"name\":\"%s\",\"ts\":%.3f,\"pid\":%d,\"tid\":0,"
                        "\"args\":{\"%s\":\"%s\",\"%s\":\"%s\"}}\n]\n",
                        metadata_names[METADATA_END], header->start_us, header->pid,
                        key_names[KEY_REASON], END_WRITE_FAILED, key_names[KEY_MESSAGE],
                        loss->problem);
}

/* Ends a trace that its recorder could not. It may have no room to grow, and without its cause it
 * would read as a kill. So the text then takes the place of the last few events. */
static bool end_cut_trace(int file, const struct tail *tail, const char *text)
{
    size_t length = strlen(text);
    const char *end = tail->kept + tail->kept_length;
    off_t at = tail->kept_at;
    if (pwrite(file, text, length, at) != (ssize_t)length) {
        size_t size = (size_t)(end - tail->text);
        const char *line_end = size > length ? memrchr(tail->text, '\n', size - length) : NULL;
        at -= line_end ? tail->kept - (line_end + 1) : 0;
        if (!line_end || pwrite(file, text, length, at) != (ssize_t)length)
            length = 0;
    }
    return ftruncate(file, at + (off_t)length) == 0 && length;
}

/* A recorder holds its file's lock, but a daemon may have closed it and will take it up again. */
static bool is_finished(int file, const struct header *header, bool has_end)
{
    return flock(file, LOCK_EX | LOCK_NB) == 0 &&
           (has_end || (kill(header->pid, 0) != 0 && errno == ESRCH));
}

static void add_event(const struct header *header, int flags, const char *shared,
                      const struct ending *ending, struct losses lost, bool wrapped)
{
    int file = open(header->path, O_RDWR | O_CLOEXEC | flags);
    if (file < 0)
        return;
    struct tail tail;
    read_tail(file, &tail);
    bool is_cut = header->loss && !tail.has_end;
    const char *events =
        arena_printf(command_arena, "%s%s%s", ending ? lost_text(header, lost) : "",
                     event_text(header, shared, ending, wrapped, tail.has_end || is_cut),
                     is_cut ? end_text(header, header->loss) : "");
    if (tail.kept && ((ending && !wrapped) || is_finished(file, header, tail.has_end || is_cut)) &&
        !(is_cut ? end_cut_trace(file, &tail, events) : insert(file, &tail, events)) && ending)
        fail("there is no room to keep the exit status in %s", header->path);
    close(file);
}

/* The JSON members that every process's event has. They include the number of files, so that a
 * reader of one file can tell that there are others. */
static const char *shared_members(const struct destination *destination, const char *digest)
{
    const char *text = arena_printf(command_arena, "\"%s\":\"%s\"", key_names[KEY_COMMAND], digest);
    return destination->directory || destination->file_count == 1
               ? text
               : arena_printf(command_arena, "%s,\"%s\":%zu", text, key_names[KEY_COUNT],
                              destination->file_count);
}

/* Gives each loss to the last trace with its pid, and returns those that have none. */
static struct losses share_out(struct losses all, struct header *headers, size_t count)
{
    struct losses rest = {0};
    for (size_t i = 0; i < all.count; i++) {
        const struct unrecorded *loss = &all.items[i];
        struct header *last = NULL;
        for (size_t j = 0; j < count; j++)
            if (headers[j].pid == loss->pid && (!last || headers[j].start_us > last->start_us))
                last = &headers[j];
        if (last && strcmp(loss->problem, PROBLEM_DELETED) != 0)
            last->loss = loss;
        else
            ARENA_APPEND(command_arena, rest.items, rest.count, *loss);
    }
    return rest;
}

void run_events_add(const struct destination *destination, const char *digest, struct ending ending,
                    struct losses lost, bool through_probes)
{
    struct header *headers = arena_array(command_arena, destination->file_count, sizeof *headers);
    const struct header *own = NULL, *latest = NULL;
    for (size_t i = 0; i < destination->file_count; i++) {
        const struct header *header = &headers[i];
        headers[i] = header_of(destination->files[i]);
        if (!latest || header->start_us > latest->start_us)
            latest = header;
        /* After an exec, two traces have the pid. */
        if ((through_probes ? header->parent_pid : header->pid) == ending.pid &&
            (!own || header->start_us > own->start_us))
            own = header;
    }
    lost = share_out(lost, headers, destination->file_count);
    const char *shared = shared_members(destination, digest);
    sighandler_t on_size = signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < destination->file_count; i++)
        if (headers[i].pid > 0)
            add_event(&headers[i], destination->directory ? O_NOFOLLOW : 0, shared,
                      &headers[i] == (own ? own : latest) ? &ending : NULL, lost, !own);
    signal(SIGXFSZ, on_size);
}

static const char *text_of_event(pid_t pid, event_writer *write, const void *context)
{
    /* It has no file, and one event stays in its buffer. */
    struct writer *writer = memory_array(1, sizeof *writer);
    writer->recording = true;
    writer->pid = pid;
    writer->limit_bytes = UINT64_MAX;
    writer->cursor = writer->buffer;
    write(writer, context);
    const char *text =
        arena_printf(command_arena, "%.*s", (int)(writer->cursor - writer->buffer), writer->buffer);
    free(writer);
    return text;
}

void run_event_insert(const char *const *paths, size_t count, event_writer *write,
                      const void *context)
{
    sighandler_t on_size = signal(SIGXFSZ, SIG_IGN);
    bool done = false;
    for (size_t i = 0; i < count && !done; i++) {
        struct header header = header_of(paths[i]);
        int file = header.pid > 0 ? open(paths[i], O_RDWR | O_CLOEXEC) : -1;
        if (file < 0)
            continue;
        struct tail tail;
        read_tail(file, &tail);
        done = tail.kept && is_finished(file, &header, tail.has_end) &&
               insert(file, &tail, text_of_event(header.pid, write, context));
        close(file);
    }
    signal(SIGXFSZ, on_size);
}

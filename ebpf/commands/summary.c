#include "ebpf/commands/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "render/text/parts.h"
#include "render/text/sections.h"
#include "trace/read/reader.h"

enum {
    HIT_ROWS = 5
};

void say(const char *format, ...)
{
    struct output out = output_to(stderr);
    va_list values;
    va_start(values, format);
    print_line(&out, STYLE_PLAIN, "importtrace: %s", arena_vprintf(&out.arena, format, values));
    va_end(values);
    arena_free(&out.arena);
}

/* Their directory may hold older traces too. NULL with errno set if that fails. */
static FILE *join(const char *const *paths, size_t count)
{
    int joined = memfd_create("traces", MFD_CLOEXEC);
    ssize_t copied = joined;
    for (size_t i = 0; i < count && copied >= 0; i++) {
        int file = open(paths[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        for (copied = file < 0 ? -1 : 1; copied > 0;)
            copied = sendfile(joined, file, NULL, 1 << 30);
        if (file >= 0)
            close(file);
    }
    return copied >= 0 && lseek(joined, 0, SEEK_SET) == 0 ? fdopen(joined, "r") : NULL;
}

static void print_report(struct output *out, const struct report *report)
{
    print_newline(out);
    print_headline(out, report->analysis);
    print_summary(out, report);
    if (report->analysis->profile.hits) {
        print_newline(out);
        print_line(out, STYLE_HEADING, "Hottest cached imports");
        section_hits(out, report, HIT_ROWS);
    }
    print_notes(out, &report->analysis->notes);
}

int summarise(const char *const *paths, size_t count, const char *name)
{
    FILE *stream = join(paths, count);
    if (!stream)
        return fail("cannot read %s back: %s", name, strerror(errno));
    struct read_error error;
    struct trace *trace = trace_read_stream(stream, name, &error);
    fclose(stream);
    if (!trace)
        return fail("%s", error.message);
    struct analysis *analysis = analysis_build(trace, NULL);
    struct output out = output_to(stdout);
    print_report(&out, &(struct report){.analysis = analysis, .path = name});
    analysis_free(analysis);
    trace_free(trace);
    return output_close(&out, STATUS_OK);
}

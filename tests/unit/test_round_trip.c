/* Whatever the writer writes, the reader reads back, and any prefix of it opens. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "analysis/analysis.h"
#include "trace/read/events.h"
#include "trace/read/reader.h"
#include "trace/write/writer.h"

enum {
    MOST_EVENTS = 1500,
    TRACKS = 3
};

/* What the writer is given, and what a reader must then see. */
static const struct {
    struct text given;
    const char *read;
} pieces[] = {
    {{"a", 1, TEXT_UTF8}, "a"},
    {{".", 1, TEXT_UTF8}, "."},
    {{"\"", 1, TEXT_UTF8}, "\""},
    {{"\\", 1, TEXT_UTF8}, "\\"},
    {{"}]", 2, TEXT_UTF8}, "}]"},
    {{"\n,{\"", 4, TEXT_UTF8}, "\n,{\""},
    {{"\x1b", 1, TEXT_UTF8}, "\x1b"},
    {{"模", 3, TEXT_UTF8}, "模"},
    {{"\xF0\x9F\x90\x8D", 4, TEXT_UTF8}, "\xF0\x9F\x90\x8D"},
    {{"\xE2\x80\xA8", 3, TEXT_UTF8}, "\xE2\x80\xA8"},
    {{"\0", 1, TEXT_UTF8}, "\\x00"},
    {{"\xFF", 1, TEXT_UTF8}, "\\udcff"},
    {{"a_stretch_of_plain_text_longer_than_one_block", 45, TEXT_UTF8},
     "a_stretch_of_plain_text_longer_than_one_block"},
};

struct name {
    struct text given;
    const char *read;
};

struct expected {
    struct name name, file, item;
    enum category category;
    int64_t start_ns, end_ns, line;
    uint32_t track;
    bool open, has_outcome;
    struct expected *parent;
};

struct recording {
    unsigned short seed[3];
    struct writer writer;
    struct track_clock clocks[TRACKS];
    struct expected *open[TRACKS], spans[MOST_EVENTS];
    size_t span_count;
    uint64_t now_ns;
    char *bytes;
    size_t size;
    struct arena arena;
};

static size_t below(struct recording *recording, size_t limit)
{
    return (size_t)nrand48(recording->seed) % limit;
}

static struct name random_name(struct recording *recording)
{
    size_t count = below(recording, 6);
    char *given = arena_array(&recording->arena, count + 1, 64), *given_end = given;
    char *read = arena_array(&recording->arena, count + 1, 64), *read_end = read;
    while (count--) {
        size_t piece = below(recording, COUNT_OF(pieces));
        given_end = mempcpy(given_end, pieces[piece].given.data, pieces[piece].given.length);
        read_end = stpcpy(read_end, pieces[piece].read);
    }
    return (struct name){{given, (unsigned)(given_end - given), TEXT_UTF8}, read};
}

static uint64_t tick(struct recording *recording)
{
    return recording->now_ns += 2 + below(recording, 5000);
}

static void write_outcome(struct recording *recording, struct expected *span)
{
    span->has_outcome = true;
    span->item = random_name(recording);
    writer_list(&recording->writer, KEY_SUBMODULES);
    writer_item(&recording->writer, span->item.given);
    writer_list_done(&recording->writer);
    writer_flag(&recording->writer, KEY_PARTIAL, true);
}

static void write_event(struct recording *recording)
{
    struct writer *writer = &recording->writer;
    size_t track = below(recording, TRACKS);
    struct expected *span = recording->open[track];
    char phase = "BBEEXi"[below(recording, 6)];
    if (phase == 'E' && span) {
        span->open = false;
        span->end_ns = (int64_t)tick(recording);
        recording->open[track] = span->parent;
        writer_event(writer, 'E', span->category, span->name.given, &recording->clocks[track],
                     span->end_ns, 0);
        if (below(recording, 2))
            write_outcome(recording, span);
        writer_done(writer);
    } else if (phase != 'E') {
        span = &recording->spans[recording->span_count++];
        *span = (struct expected){.track = recording->clocks[track].id,
                                  .open = phase == 'B',
                                  .parent = recording->open[track]};
        span->name = random_name(recording);
        span->file = random_name(recording);
        do /* Counts leave their track, and a registered module is read as a module. */
            span->category = below(recording, CATEGORY_COUNT);
        while ((span->category == CATEGORY_REPEAT && phase == 'i') ||
               span->category == CATEGORY_REGISTERED);
        span->line = (int64_t)below(recording, 2000000) - 1000;
        span->start_ns = (int64_t)tick(recording);
        span->end_ns = phase == 'X' ? (int64_t)tick(recording) : span->start_ns;
        if (span->open)
            recording->open[track] = span;
        writer_event(writer, phase, span->category, span->name.given, &recording->clocks[track],
                     span->start_ns, span->end_ns);
        writer_text(writer, KEY_FILE, span->file.given);
        writer_integer(writer, KEY_LINE, span->line);
        writer->cursor = stpcpy(writer->cursor, ",\"from_a_later_release\":1");
        writer_done(writer);
    }
}

static struct recording *make_recording(unsigned short number, size_t events)
{
    struct recording *recording = memory_array(1, sizeof *recording);
    recording->seed[2] = number;
    recording->now_ns = 1 + below(recording, 1000000) * 1000000000;
    for (uint32_t i = 0; i < TRACKS; i++)
        recording->clocks[i].id = i ? FIRST_SYNTHETIC_TRACK + i : 7;
    char folder[] = "/tmp/importtrace-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    const char *path = arena_printf(&recording->arena, "%s/trace.json", folder);
    assert_true(writer_open(&recording->writer, path, 7, CLAIM_IF_ENDED, 1 << 30, RECORDER_HOOK,
                            recording->now_ns));
    writer_done(&recording->writer);
    while (events--)
        write_event(recording);
    writer_close(&recording->writer, END_EXIT);

    FILE *stream = fopen(path, "r");
    assert_non_null(stream);
    size_t capacity = 0;
    recording->size = (size_t)getdelim(&recording->bytes, &capacity, '\0', stream);
    fclose(stream);
    assert_int_equal(unlink(path) | rmdir(folder), 0);
    return recording;
}

static void free_recording(struct recording *recording)
{
    free(recording->bytes);
    arena_free(&recording->arena);
    free(recording);
}

static struct trace *read_bytes(char *bytes, size_t length)
{
    struct read_error error;
    FILE *stream = fmemopen(bytes, length, "r");
    struct trace *trace = trace_read_stream(stream, "sample", &error);
    fclose(stream);
    if (!trace)
        fail_msg("the first %zu bytes: %s", length, error.message);
    return trace;
}

static void check_beginning(const struct recording *recording, const struct span *span)
{
    const struct expected *expected = &recording->spans[span->index];
    assert_string_equal(span->name, expected->name.read);
    assert_int_equal(span->category, expected->category);
    assert_int_equal(span->start_ns, expected->start_ns);
    assert_int_equal(span->track->id, expected->track);
    assert_ptr_equal(span->parent ? &recording->spans[span->parent->index] : NULL,
                     expected->parent);
    assert_string_equal(arg_text(span->args, KEY_FILE), expected->file.read);
    assert_int_equal(arg_number(span->args, KEY_LINE), expected->line);
}

static void check_ending(const struct recording *recording, const struct span *span)
{
    const struct expected *expected = &recording->spans[span->index];
    assert_int_equal(span->unfinished, expected->open);
    assert_int_equal(span->end_ns,
                     expected->open ? span->track->process->end_ns : expected->end_ns);
    assert_int_equal(arg_flag(span->args, KEY_PARTIAL), expected->has_outcome);
    assert_int_equal(arg_list(span->args, KEY_SUBMODULES)->count, expected->has_outcome);
    if (expected->has_outcome)
        assert_string_equal(arg_list(span->args, KEY_SUBMODULES)->items[0], expected->item.read);
}

static void check_times_add_up(const struct trace *trace)
{
    struct analysis *analysis = analysis_build(trace, NULL);
    int64_t sum = 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        assert_true(analysis->profile.phase_ns[phase] >= 0);
        sum += analysis->profile.phase_ns[phase];
    }
    assert_int_equal(sum, analysis->profile.total_ns);
    for (size_t i = 0; i < analysis->profile.module_count; i++) {
        const struct module *module = analysis->profile.modules[i];
        assert_in_range(module->self_ns, 0, module->total_ns);
        assert_in_range(module->retained.time_ns, module->self_ns, sum);
    }
    analysis_free(analysis);
}

static void what_is_written_is_read_back(void **state)
{
    (void)state;
    for (unsigned short number = 0; number < 40; number++) {
        struct recording *recording = make_recording(number, MOST_EVENTS);
        struct trace *trace = read_bytes(recording->bytes, recording->size);
        const struct process *process = trace->processes[0];
        assert_string_equal(process->end_reason, END_EXIT);
        assert_int_equal(process->span_count, recording->span_count);
        for (size_t i = 0; i < process->span_count; i++) {
            check_beginning(recording, process->spans[i]);
            check_ending(recording, process->spans[i]);
        }
        check_times_add_up(trace);
        trace_free(trace);
        free_recording(recording);
    }
}

static void every_key_is_read_back(void **state)
{
    (void)state;
    static struct writer writer;
    writer.cursor = stpcpy(writer.buffer, "[" HEADER_START ",\"args\":{\"format\":1}}\n");
    writer_event(&writer, 'i', CATEGORY_LAZY, TEXT("a"), &(struct track_clock){.id = 1}, 1, 0);
    for (enum key key = 0; key < KNOWN_KEYS; key++)
        writer_integer(&writer, key, key + 1);
    writer_done(&writer);
    struct trace *trace = read_bytes(writer.buffer, (size_t)(writer.cursor - writer.buffer));
    for (enum key key = 0; key < KNOWN_KEYS; key++)
        assert_int_equal(arg_number(trace->processes[0]->spans[0]->args, key), key + 1);
    trace_free(trace);
}

/* Any shorter, and nothing says that the file is a trace. */
static const char shortest[] = "[{\"ph\":\"M\",\"name\":\"importtrace\"";

static void any_prefix_opens_with_the_spans_that_it_holds(void **state)
{
    (void)state;
    struct recording *recording = make_recording(1, 30);
    size_t whole_spans = 0;
    const char *line = recording->bytes;
    for (size_t length = strlen(shortest); length <= recording->size; length++) {
        if (recording->bytes[length] == '\n') {
            whole_spans += line[0] == ',' && strchr("BXi", line[strlen(",{\"ph\":\"")]);
            line = recording->bytes + length + 1;
        }
        struct trace *trace = read_bytes(recording->bytes, length);
        assert_int_equal(trace->span_count, whole_spans);
        for (size_t i = 0; i < trace->span_count; i++)
            check_beginning(recording, trace->processes[0]->spans[i]);
        check_times_add_up(trace);
        trace_free(trace);
    }
    assert_int_equal(whole_spans, recording->span_count);
    free_recording(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_is_read_back),
        cmocka_unit_test(every_key_is_read_back),
        cmocka_unit_test(any_prefix_opens_with_the_spans_that_it_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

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

struct sample {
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

static size_t below(struct sample *sample, size_t limit)
{
    return (size_t)nrand48(sample->seed) % limit;
}

static struct name random_name(struct sample *sample)
{
    size_t count = below(sample, 6);
    char *given = arena_array(&sample->arena, count + 1, 64), *given_end = given;
    char *read = arena_array(&sample->arena, count + 1, 64), *read_end = read;
    while (count--) {
        size_t piece = below(sample, COUNT_OF(pieces));
        given_end = mempcpy(given_end, pieces[piece].given.data, pieces[piece].given.length);
        read_end = stpcpy(read_end, pieces[piece].read);
    }
    return (struct name){{given, (unsigned)(given_end - given), TEXT_UTF8}, read};
}

static uint64_t tick(struct sample *sample)
{
    return sample->now_ns += 2 + below(sample, 5000);
}

static void write_outcome(struct sample *sample, struct expected *span)
{
    span->has_outcome = true;
    span->item = random_name(sample);
    writer_list(&sample->writer, "submodules");
    writer_item(&sample->writer, span->item.given);
    writer_list_done(&sample->writer);
    writer_flag(&sample->writer, "partial", true);
}

static void write_event(struct sample *sample)
{
    struct writer *writer = &sample->writer;
    size_t track = below(sample, TRACKS);
    struct expected *span = sample->open[track];
    char phase = "BBEEXi"[below(sample, 6)];
    if (phase == 'E' && span) {
        span->open = false;
        span->end_ns = (int64_t)tick(sample);
        sample->open[track] = span->parent;
        writer_event(writer, 'E', span->category, span->name.given, &sample->clocks[track],
                     span->end_ns, 0);
        if (below(sample, 2))
            write_outcome(sample, span);
        writer_done(writer);
    } else if (phase != 'E') {
        span = &sample->spans[sample->span_count++];
        *span = (struct expected){
            .track = sample->clocks[track].id, .open = phase == 'B', .parent = sample->open[track]};
        span->name = random_name(sample);
        span->file = random_name(sample);
        do /* Counts of hits leave their track. */
            span->category = below(sample, CATEGORY_COUNT);
        while (span->category == CATEGORY_REPEAT && phase == 'i');
        span->line = (int64_t)below(sample, 2000000) - 1000;
        span->start_ns = (int64_t)tick(sample);
        span->end_ns = phase == 'X' ? (int64_t)tick(sample) : span->start_ns;
        if (span->open)
            sample->open[track] = span;
        writer_event(writer, phase, span->category, span->name.given, &sample->clocks[track],
                     span->start_ns, span->end_ns);
        writer_text(writer, "file", span->file.given);
        writer_integer(writer, "line", span->line);
        writer_integer(writer, "from_a_later_release", 1);
        writer_done(writer);
    }
}

static struct sample *write_sample(unsigned short number, size_t events)
{
    struct sample *sample = memory_array(1, sizeof *sample);
    sample->seed[2] = number;
    sample->now_ns = 1 + below(sample, 1000000) * 1000000000;
    for (uint32_t i = 0; i < TRACKS; i++)
        sample->clocks[i].id = i ? FIRST_SYNTHETIC_TRACK + i : 7;
    char folder[] = "/tmp/importtrace-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    const char *path = arena_printf(&sample->arena, "%s/trace.json", folder);
    assert_true(
        writer_open(&sample->writer, path, 7, CLAIM_IF_ENDED, 1 << 30, "hook", sample->now_ns));
    writer_done(&sample->writer);
    while (events--)
        write_event(sample);
    writer_close(&sample->writer, "exit");

    FILE *stream = fopen(path, "r");
    assert_non_null(stream);
    size_t capacity = 0;
    sample->size = (size_t)getdelim(&sample->bytes, &capacity, '\0', stream);
    fclose(stream);
    assert_int_equal(unlink(path) | rmdir(folder), 0);
    return sample;
}

static void free_sample(struct sample *sample)
{
    free(sample->bytes);
    arena_free(&sample->arena);
    free(sample);
}

static struct trace *read_prefix(struct sample *sample, size_t length)
{
    struct read_error error;
    FILE *stream = fmemopen(sample->bytes, length, "r");
    struct trace *trace = trace_read_stream(stream, "sample", &error);
    fclose(stream);
    if (!trace)
        fail_msg("the first %zu bytes: %s", length, error.message);
    return trace;
}

static void check_beginning(const struct sample *sample, const struct span *span)
{
    const struct expected *expected = &sample->spans[span->index];
    assert_string_equal(span->name, expected->name.read);
    assert_int_equal(span->category, expected->category);
    assert_int_equal(span->start_ns, expected->start_ns);
    assert_int_equal(span->track->id, expected->track);
    assert_ptr_equal(span->parent ? &sample->spans[span->parent->index] : NULL, expected->parent);
    assert_string_equal(arg_text(span->args, KEY_FILE), expected->file.read);
    assert_int_equal(arg_number(span->args, KEY_LINE), expected->line);
}

static void check_ending(const struct sample *sample, const struct span *span)
{
    const struct expected *expected = &sample->spans[span->index];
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
        struct sample *sample = write_sample(number, MOST_EVENTS);
        struct trace *trace = read_prefix(sample, sample->size);
        const struct process *process = trace->processes[0];
        assert_string_equal(process->end_reason, "exit");
        assert_int_equal(process->span_count, sample->span_count);
        for (size_t i = 0; i < process->span_count; i++) {
            check_beginning(sample, process->spans[i]);
            check_ending(sample, process->spans[i]);
        }
        check_times_add_up(trace);
        trace_free(trace);
        free_sample(sample);
    }
}

/* Any shorter, and nothing says that the file is a trace. */
static const char shortest[] = "[{\"ph\":\"M\",\"name\":\"importtrace\"";

static void any_prefix_opens_with_the_spans_that_it_holds(void **state)
{
    (void)state;
    struct sample *sample = write_sample(1, 30);
    size_t whole_spans = 0;
    const char *line = sample->bytes;
    for (size_t length = strlen(shortest); length <= sample->size; length++) {
        if (sample->bytes[length] == '\n') {
            whole_spans += line[0] == ',' && strchr("BXi", line[strlen(",{\"ph\":\"")]);
            line = sample->bytes + length + 1;
        }
        struct trace *trace = read_prefix(sample, length);
        assert_int_equal(trace->span_count, whole_spans);
        for (size_t i = 0; i < trace->span_count; i++)
            check_beginning(sample, trace->processes[0]->spans[i]);
        check_times_add_up(trace);
        trace_free(trace);
    }
    assert_int_equal(whole_spans, sample->span_count);
    free_sample(sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_is_read_back),
        cmocka_unit_test(any_prefix_opens_with_the_spans_that_it_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

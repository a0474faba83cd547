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

struct run_set {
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

static size_t below(struct run_set *run_set, size_t limit)
{
    return (size_t)nrand48(run_set->seed) % limit;
}

static struct name random_name(struct run_set *run_set)
{
    size_t count = below(run_set, 6);
    char *given = arena_array(&run_set->arena, count + 1, 64), *given_end = given;
    char *read = arena_array(&run_set->arena, count + 1, 64), *read_end = read;
    while (count--) {
        size_t piece = below(run_set, COUNT_OF(pieces));
        given_end = mempcpy(given_end, pieces[piece].given.data, pieces[piece].given.length);
        read_end = stpcpy(read_end, pieces[piece].read);
    }
    return (struct name){{given, (unsigned)(given_end - given), TEXT_UTF8}, read};
}

static uint64_t tick(struct run_set *run_set)
{
    return run_set->now_ns += 2 + below(run_set, 5000);
}

static void write_outcome(struct run_set *run_set, struct expected *span)
{
    span->has_outcome = true;
    span->item = random_name(run_set);
    writer_list(&run_set->writer, "submodules");
    writer_item(&run_set->writer, span->item.given);
    writer_list_done(&run_set->writer);
    writer_flag(&run_set->writer, "partial", true);
}

static void write_event(struct run_set *run_set)
{
    struct writer *writer = &run_set->writer;
    size_t track = below(run_set, TRACKS);
    struct expected *span = run_set->open[track];
    char phase = "BBEEXi"[below(run_set, 6)];
    if (phase == 'E' && span) {
        span->open = false;
        span->end_ns = (int64_t)tick(run_set);
        run_set->open[track] = span->parent;
        writer_event(writer, 'E', span->category, span->name.given, &run_set->clocks[track],
                     span->end_ns, 0);
        if (below(run_set, 2))
            write_outcome(run_set, span);
        writer_done(writer);
    } else if (phase != 'E') {
        span = &run_set->spans[run_set->span_count++];
        *span = (struct expected){.track = run_set->clocks[track].id,
                                  .open = phase == 'B',
                                  .parent = run_set->open[track]};
        span->name = random_name(run_set);
        span->file = random_name(run_set);
        do /* Counts of hits leave their track. */
            span->category = below(run_set, CATEGORY_COUNT);
        while (span->category == CATEGORY_REPEAT && phase == 'i');
        span->line = (int64_t)below(run_set, 2000000) - 1000;
        span->start_ns = (int64_t)tick(run_set);
        span->end_ns = phase == 'X' ? (int64_t)tick(run_set) : span->start_ns;
        if (span->open)
            run_set->open[track] = span;
        writer_event(writer, phase, span->category, span->name.given, &run_set->clocks[track],
                     span->start_ns, span->end_ns);
        writer_text(writer, "file", span->file.given);
        writer_integer(writer, "line", span->line);
        writer_integer(writer, "from_a_later_release", 1);
        writer_done(writer);
    }
}

static struct run_set *write_run_set(unsigned short number, size_t events)
{
    struct run_set *run_set = memory_array(1, sizeof *run_set);
    run_set->seed[2] = number;
    run_set->now_ns = 1 + below(run_set, 1000000) * 1000000000;
    for (uint32_t i = 0; i < TRACKS; i++)
        run_set->clocks[i].id = i ? FIRST_SYNTHETIC_TRACK + i : 7;
    char folder[] = "/tmp/importtrace-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    const char *path = arena_printf(&run_set->arena, "%s/trace.json", folder);
    assert_true(
        writer_open(&run_set->writer, path, 7, CLAIM_IF_ENDED, 1 << 30, "hook", run_set->now_ns));
    writer_done(&run_set->writer);
    while (events--)
        write_event(run_set);
    writer_close(&run_set->writer, "exit");

    FILE *stream = fopen(path, "r");
    assert_non_null(stream);
    size_t capacity = 0;
    run_set->size = (size_t)getdelim(&run_set->bytes, &capacity, '\0', stream);
    fclose(stream);
    assert_int_equal(unlink(path) | rmdir(folder), 0);
    return run_set;
}

static void free_run_set(struct run_set *run_set)
{
    free(run_set->bytes);
    arena_free(&run_set->arena);
    free(run_set);
}

static struct trace *read_prefix(struct run_set *run_set, size_t length)
{
    struct read_error error;
    FILE *stream = fmemopen(run_set->bytes, length, "r");
    struct trace *trace = trace_read_stream(stream, "sample", &error);
    fclose(stream);
    if (!trace)
        fail_msg("the first %zu bytes: %s", length, error.message);
    return trace;
}

static void check_beginning(const struct run_set *run_set, const struct span *span)
{
    const struct expected *expected = &run_set->spans[span->index];
    assert_string_equal(span->name, expected->name.read);
    assert_int_equal(span->category, expected->category);
    assert_int_equal(span->start_ns, expected->start_ns);
    assert_int_equal(span->track->id, expected->track);
    assert_ptr_equal(span->parent ? &run_set->spans[span->parent->index] : NULL, expected->parent);
    assert_string_equal(arg_text(span->args, KEY_FILE), expected->file.read);
    assert_int_equal(arg_number(span->args, KEY_LINE), expected->line);
}

static void check_ending(const struct run_set *run_set, const struct span *span)
{
    const struct expected *expected = &run_set->spans[span->index];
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
        struct run_set *run_set = write_run_set(number, MOST_EVENTS);
        struct trace *trace = read_prefix(run_set, run_set->size);
        const struct process *process = trace->processes[0];
        assert_string_equal(process->end_reason, "exit");
        assert_int_equal(process->span_count, run_set->span_count);
        for (size_t i = 0; i < process->span_count; i++) {
            check_beginning(run_set, process->spans[i]);
            check_ending(run_set, process->spans[i]);
        }
        check_times_add_up(trace);
        trace_free(trace);
        free_run_set(run_set);
    }
}

/* Any shorter, and nothing says that the file is a trace. */
static const char shortest[] = "[{\"ph\":\"M\",\"name\":\"importtrace\"";

static void any_prefix_opens_with_the_spans_that_it_holds(void **state)
{
    (void)state;
    struct run_set *run_set = write_run_set(1, 30);
    size_t whole_spans = 0;
    const char *line = run_set->bytes;
    for (size_t length = strlen(shortest); length <= run_set->size; length++) {
        if (run_set->bytes[length] == '\n') {
            whole_spans += line[0] == ',' && strchr("BXi", line[strlen(",{\"ph\":\"")]);
            line = run_set->bytes + length + 1;
        }
        struct trace *trace = read_prefix(run_set, length);
        assert_int_equal(trace->span_count, whole_spans);
        for (size_t i = 0; i < trace->span_count; i++)
            check_beginning(run_set, trace->processes[0]->spans[i]);
        check_times_add_up(trace);
        trace_free(trace);
    }
    assert_int_equal(whole_spans, run_set->span_count);
    free_run_set(run_set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_is_read_back),
        cmocka_unit_test(any_prefix_opens_with_the_spans_that_it_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

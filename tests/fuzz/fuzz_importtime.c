/* Reads the input as an -X importtime log, then reports it and compares it with itself. */
#include <assert.h>

#include "render/report.h"
#include "render/text/check.h"
#include "render/text/diff.h"
#include "trace/read/importtime.h"

static struct trace *read_log(const uint8_t *data, size_t size)
{
    struct builder builder;
    builder_start(&builder);
    char cause[256] = "";
    FILE *stream = memory_checked(fmemopen((void *)data, size, "r"));
    enum events_result result = importtime_read(&builder, stream, "input", cause, sizeof cause);
    fclose(stream);
    assert((result == EVENTS_REFUSED) == (cause[0] != '\0'));
    struct trace *trace = builder_finish(&builder);
    if (result == EVENTS_READ && !builder.problem)
        return trace;
    trace_free(trace);
    return NULL;
}

static void check_times(const struct profile *profile)
{
    int64_t sum = 0;
    for (size_t i = 0; i < profile->module_count; i++) {
        assert(profile->modules[i]->self_ns >= 0);
        sum += profile->modules[i]->self_ns;
    }
    assert(sum == profile->total_ns);
}

static void write_everything(struct output *out, const struct sample *sample)
{
    format_text.write(out, &(struct report){.analysis = sample->typical});
    struct diff diff;
    diff_build(&diff, sample, sample);
    assert(!diff.added.count && !diff.removed.count && !diff.total.change_ns);
    print_diff(out, &diff, 5);
    json_diff(out, &diff);
    diff_free(&diff);

    struct check check;
    struct rules strictest = {.forbidden = {(const char *[]){"*"}, 1},
                              .baseline = &(struct baseline){.path = "empty"}};
    check_build(&check, sample, &strictest);
    assert(check.failures);
    print_check(out, &check, 0);
    json_check(out, &check);
    check_free(&check);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct trace *trace = read_log(data, size);
    struct output out;
    if (!trace || !output_open(&out, "/dev/null")) {
        trace_free(trace);
        return 0;
    }
    struct sample sample;
    sample_start(&sample, "input", 1);
    sample_add(&sample, trace);
    check_times(&sample.typical->profile);
    write_everything(&out, &sample);
    output_close(&out, 0);
    sample_free(&sample);
    return 0;
}

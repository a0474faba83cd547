/* Reads the input as an -X importtime log, then reports it and compares it with itself. */
#include <assert.h>

#include "cli/output_file.h"
#include "render/json/commands.h"
#include "render/text/commands.h"
#include "trace/read/events.h"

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

/* A second line for a module is an import. Outside all modules, its own time belongs to none. */
static int64_t time_outside_modules(const struct process *process)
{
    int64_t sum = 0;
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        sum += span->parent ? 0 : span_duration(span);
        sum -= span->category == CATEGORY_MODULE && !span->module ? span_duration(span) : 0;
    }
    return sum;
}

static void check_times(const struct profile *profile)
{
    int64_t sum = 0;
    for (size_t i = 0; i < profile->process_count; i++)
        if (profile_counts(profile, profile->processes[i]))
            sum += time_outside_modules(profile->processes[i]);
    for (size_t i = 0; i < profile->module_count; i++) {
        assert(profile->modules[i]->self_ns >= 0);
        sum += profile->modules[i]->self_ns;
    }
    assert(sum == profile->total_ns);
}

static void write_everything(struct output *out, const struct run_set *run_set)
{
    struct report_answer answer = report_answer(run_set->typical, MEASURE_SELF, REPORT_WHOLE);
    print_report(out, &(struct report){.answer = &answer});
    report_answer_free(&answer);
    struct diff diff;
    diff_build(&diff, run_set, run_set);
    assert(!diff.added.count && !diff.removed.count && !diff.total.change_ns);
    print_diff(out, &diff, 5);
    json_diff(&(struct json){.stream = out->stream}, NULL, &diff);
    diff_free(&diff);

    struct check check;
    struct rules strictest = {.forbidden = {&(struct pattern){.text = "*"}, 1},
                              .baseline = &(struct baseline){.path = "empty"}};
    check_build(&check, run_set, &strictest);
    assert(check.failures);
    print_check(out, &check, 0);
    json_check(&(struct json){.stream = out->stream}, NULL, &check);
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
    struct run_set run_set;
    run_set_start(&run_set, "input", 1);
    run_set_add(&run_set, trace);
    check_times(&run_set.typical->profile);
    write_everything(&out, &run_set);
    output_close(&out, 0);
    run_set_free(&run_set);
    return 0;
}

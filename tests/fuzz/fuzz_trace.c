/* Reads the input as a trace, then runs the analyses and formats of the commands. */
#include <stdlib.h>

#include "analysis/graph/why.h"
#include "cli/output_file.h"
#include "render/export/export.h"
#include "render/export/exporter.h"
#include "render/json/commands.h"
#include "render/page/page.h"
#include "render/text/commands.h"
#include "trace/read/reader.h"

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_times(const struct profile *profile)
{
    int64_t sum = 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        require(profile->phase_ns[phase] >= 0);
        sum += profile->phase_ns[phase];
    }
    require(sum == profile->total_ns);
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        require(module->self_ns >= 0 && module->self_ns <= module->retained.time_ns &&
                module->retained.time_ns <= sum);
    }
}

/* Removing the statements of a cut must drop the module. */
static void check_cuts(const struct why_answer *answer)
{
    for (size_t i = 0; i < answer->cuts.count && module_is_loaded(answer->module); i++) {
        const struct saving *cut = &answer->cuts.items[i];
        struct savings savings = savings_without(answer->overview.analysis, NULL, 0,
                                                 cut->statements, cut->statement_count);
        require(savings.items->saved.time_ns == cut->saved.time_ns);
        bool dropped = false;
        for (size_t j = 0; j < savings.items->module_count; j++)
            dropped |= savings.items->modules[j] == answer->module;
        require(dropped);
        savings_free(&savings);
    }
}

static void write_everything(struct output *out, struct analysis *analysis)
{
    struct report_answer report = report_answer(analysis, MEASURE_SELF, REPORT_WHOLE);
    print_report(out, &(struct report){.answer = &report});
    print_report(out, &(struct report){.answer = &report, .sections = ~0U});
    json_report(&(struct json){.stream = out->stream}, NULL, &report);
    report_answer_free(&report);
    struct tree_answer tree = tree_answer(analysis, NULL);
    print_tree(out, &tree);
    tree_answer_free(&tree);
    /* The html format itself would open whatever source files the input names. */
    struct findings findings = {0};
    struct page_answer page = page_answer(analysis, &findings, NULL, NULL);
    page_write(out, &page);
    page_answer_free(&page);
    struct flame_answer flame = flame_answer(analysis, MEASURE_SELF);
    export_svg(out, &flame);
    flame_answer_free(&flame);
    for (size_t i = 0; i < analysis->profile.module_count && i < 8; i++) {
        struct why_answer answer = why_answer(analysis, analysis->profile.modules[i], NULL);
        print_why(out, &answer, 10);
        json_why(&(struct json){.stream = out->stream}, NULL, &answer);
        check_cuts(&answer);
        why_answer_free(&answer);
    }
    /* This format sends its notes to standard error. */
    analysis->notes.count = 0;
    struct stacks_answer stacks = stacks_answer(analysis);
    export_folded(out, &stacks);
    stacks_answer_free(&stacks);
}

static void export_everything(struct output *out, const struct trace *trace)
{
    const struct exporter *const exporters[] = {&exporter_ndjson, &exporter_csv, &exporter_pprof,
                                                &exporter_otlp, &exporter_chrome};
    for (size_t i = 0; i < COUNT_OF(exporters); i++) {
        void *state = exporters[i]->start ? exporters[i]->start(out) : out;
        exported_processes(trace, &(struct family){0}, exporters[i]->list, exporters[i]->add,
                           state);
        if (exporters[i]->finish)
            exporters[i]->finish(state);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct read_error error;
    FILE *stream = memory_checked(fmemopen((void *)data, size, "r"));
    struct trace *trace = trace_read_stream(stream, "input", &error);
    fclose(stream);
    if (!trace)
        return 0;
    struct analysis *analysis = analysis_build(trace, NULL);
    check_times(&analysis->profile);
    analysis_split_bodies(analysis, NULL);
    struct output out;
    require(output_open(&out, "/dev/null"));
    write_everything(&out, analysis);
    export_everything(&out, trace);
    output_close(&out, 0);
    analysis_free(analysis);
    trace_free(trace);
    return 0;
}

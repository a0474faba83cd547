#include "ebpf/commands/summary.h"

#include "cli/entry_point.h"
#include "cli/source_uses.h"
#include "render/text/parts.h"
#include "render/text/sections.h"
#include "trace/read/reader.h"

enum {
    HIT_ROWS = 5
};

static void print_report(struct output *out, const struct report *report)
{
    const struct overview *overview = &report->answer->overview;
    print_newline(out);
    print_headline(out, overview);
    print_summary(out, report);
    if (overview->analysis->profile.hits) {
        print_heading(out, "Hottest cached imports");
        section_hits(out, report, HIT_ROWS);
    }
    print_notes(out, &overview->analysis->notes);
}

int summarise(const char *const *paths, size_t count, const char *name)
{
    struct read_error error;
    struct trace *trace = trace_read_files(paths, count, &error);
    if (!trace)
        return fail("%s", error.message);
    struct analysis *analysis = analysis_build(trace, NULL);
    entry_point_adopt(&analysis->profile);
    uses_read_for_suggestions(analysis, source_uses_read);
    struct output out = output_to(stdout);
    struct report_answer answer = report_answer(analysis, MEASURE_SELF, REPORT_ADVICE);
    print_report(&out, &(struct report){.answer = &answer, .path = name});
    report_answer_free(&answer);
    analysis_free(analysis);
    trace_free(trace);
    return output_close(&out, STATUS_OK);
}

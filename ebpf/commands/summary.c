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
    print_newline(out);
    print_headline(out, report->analysis);
    print_summary(out, report);
    if (report->analysis->profile.hits) {
        print_heading(out, "Hottest cached imports");
        section_hits(out, report, HIT_ROWS);
    }
    print_notes(out, &report->analysis->notes);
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
    print_report(&out, &(struct report){.analysis = analysis, .path = name});
    analysis_free(analysis);
    trace_free(trace);
    return output_close(&out, STATUS_OK);
}

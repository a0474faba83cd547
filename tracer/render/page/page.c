#include "render/page/page.h"

#include <stdlib.h>
#include <string.h>

#include "render/json/commands.h"
#include "render/page/assets.h"
#include "render/page/parts.h"

static void write_data(FILE *stream, const struct page_answer *answer)
{
    const struct analysis *analysis = answer->report.overview.analysis;
    struct page page = {.answer = answer,
                        .analysis = analysis,
                        .json = {.stream = stream, .embedded = true},
                        .wanted = memory_array(analysis->trace->span_count, sizeof(bool))};
    struct json *json = &page.json;
    json_object(json, NULL);
    json_string(json, "version", IMPORTTRACE_VERSION);
    json_report(json, "report", &answer->report);
    json_ranking(json, "savings", &answer->savings);
    json_doctor(json, "doctor", &answer->doctor);
    if (answer->diff)
        json_diff(json, "diff", answer->diff);

    json_object(json, "drawing");
    json_strings(json, "phaseNames", phase_names, PHASE_COUNT);
    json_strings(json, "phaseLabels", phase_labels, PHASE_COUNT);
    json_integer(json, "linesLeftOut",
                 (int64_t)(analysis->bodies.line_count - answer->report.lines.line_count));
    json_integer(json, "calleesLeftOut",
                 (int64_t)(analysis->bodies.callee_count - answer->report.lines.callee_count));
    page_links(&page);
    page_graphs(&page);
    page_timeline(&page);
    json_end(json);

    json_end(json);
    free(page.wanted);
    arena_free(&page.arena);
}

/* Writes the template up to `slot`, and returns what follows it. */
static const char *copy_until(FILE *stream, const char *rest, const char *slot)
{
    const char *found = strstr(rest, slot);
    fwrite(rest, 1, (size_t)(found - rest), stream);
    return found + strlen(slot);
}

void page_write(struct output *out, const struct page_answer *answer)
{
    const char *rest = copy_until(out->stream, viewer_page, "/* style */");
    fputs(viewer_palette, out->stream);
    fputs(viewer_style, out->stream);
    rest = copy_until(out->stream, rest, "\"data goes here\"");
    write_data(out->stream, answer);
    rest = copy_until(out->stream, rest, "/* script */");
    fputs(viewer_script, out->stream);
    fputs(rest, out->stream);
}

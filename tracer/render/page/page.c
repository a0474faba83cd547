#include "render/page/page.h"

#include <stdlib.h>
#include <string.h>

#include "render/json/evidence.h"
#include "render/json/parts.h"
#include "render/page/assets.h"
#include "render/page/parts.h"

static void write_data(FILE *stream, const struct analysis *analysis,
                       const struct findings *findings, const struct diff *diff)
{
    struct page page = {.analysis = analysis,
                        .json = {.stream = stream, .embedded = true},
                        .colours = colours_choose(&analysis->profile),
                        .wanted = memory_array(analysis->trace->span_count, sizeof(bool))};
    json_object(&page.json, NULL);
    json_string(&page.json, "version", IMPORTTRACE_VERSION);
    json_evidence(&page.json, "evidence", &analysis->evidence);
    json_strings(&page.json, "notes", analysis->notes.items, analysis->notes.count);
    page_costs(&page);
    page_savings(&page);
    page_plan(&page);
    page_bodies(&page);
    page_fleet(&page);
    page_findings(&page, findings);
    if (diff)
        page_diff(&page, diff);
    page_timeline(&page);
    json_end(&page.json);
    colours_free(&page.colours);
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

void page_write(struct output *out, const struct analysis *analysis,
                const struct findings *findings, const struct diff *diff)
{
    const char *rest = copy_until(out->stream, viewer_page, "/* style */");
    fputs(viewer_palette, out->stream);
    fputs(viewer_style, out->stream);
    rest = copy_until(out->stream, rest, "\"data goes here\"");
    write_data(out->stream, analysis, findings, diff);
    rest = copy_until(out->stream, rest, "/* script */");
    fputs(viewer_script, out->stream);
    fputs(rest, out->stream);
}

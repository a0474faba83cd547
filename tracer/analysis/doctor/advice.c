/* Puts the parser's answers into the findings that asked. */
#include <inttypes.h>

#include "analysis/describe.h"
#include "analysis/doctor/findings.h"

static const char *keep(struct findings *findings, const char *text)
{
    return arena_printf(&findings->arena, "%s", text);
}

void finding_add_edit(struct findings *findings, struct finding *finding, const char *file,
                      int64_t line, const char *text)
{
    file = keep(findings, file);
    const char *location = arena_printf(&findings->arena, "%s:%" PRId64,
                                        words_path(finding->span->track->process, file), line);
    struct finding_line edit = {file, line, location, keep(findings, text)};
    ARENA_APPEND(&findings->arena, finding->edits.items, finding->edits.count, edit);
}

void finding_set_patch(struct findings *findings, struct finding *finding, const char *summary,
                       const char *patch)
{
    finding->patch = keep(findings, patch);
    if (finding->mends[0].summary_is_fix)
        finding->fix = keep(findings, summary);
}

void finding_refuse_edit(struct findings *findings, struct finding *finding, const char *reason)
{
    finding->unpatched = keep(findings, reason);
    struct finding_line line = {
        .location = "", .text = arena_printf(&findings->arena, "No edit is given: %s.", reason)};
    ARENA_APPEND(&findings->arena, finding->evidence.items, finding->evidence.count, line);
}

/* Puts the parser's answers into the findings that asked. */
#include <inttypes.h>
#include <string.h>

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
    if (finding->changes[0].summary_is_fix)
        finding->fix = keep(findings, summary);
}

static void add_remark(struct findings *findings, struct finding *finding, const char *text)
{
    struct finding_line line = {.location = "", .text = text};
    ARENA_APPEND(&findings->arena, finding->evidence.items, finding->evidence.count, line);
}

void finding_refuse_edit(struct findings *findings, struct finding *finding, const char *reason)
{
    finding->unpatched = keep(findings, reason);
    add_remark(findings, finding, arena_printf(&findings->arena, "No edit is given: %s.", reason));
}

/* An edit changes code, so a hunk that starts or ends inside a long string has its quotes too. */
static bool is_only_code(const char *text)
{
    return !strpbrk(text, "\"'#");
}

/* A comment on an added line of its own is the fix's. One that was moved is on a removed line too.
 */
static bool patch_is_only_code(const char *patch)
{
    for (const char *line = patch; *line; line += strspn(line, "\n")) {
        size_t length = strcspn(line, "\n");
        bool is_our_comment = line[0] == '+' && line[1] == '#';
        if (!is_our_comment && strcspn(line, "\"'#\n") < length)
            return false;
        line += length;
    }
    return true;
}

void findings_withhold_literals(struct findings *findings)
{
    for (size_t index = 0; index < findings->count; index++) {
        struct finding *finding = findings->items[index];
        if (!finding->patch)
            continue;
        for (size_t i = 0; i < finding->edits.count; i++)
            if (!is_only_code(finding->edits.items[i].text))
                finding->edits.count = 0;
        if (!patch_is_only_code(finding->patch))
            finding->patch = NULL;
        finding->shows_patch = finding->patch && (finding->shows_patch || !finding->edits.count);
        if (!finding->patch && !finding->edits.count)
            add_remark(findings, finding,
                       "The edit is left out, because it holds strings or comments from the "
                       "source. `importtrace doctor` prints it.");
    }
}

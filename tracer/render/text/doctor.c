#include "render/text/commands.h"

#include <string.h>

#include "render/text/crash.h"
#include "render/text/cure.h"
#include "trace/write/redact.h"

enum {
    DEFAULT_ROWS = 20,
    WIDEST_LOCATION = 44
};

static void print_finding_lines(struct output *out, int indent, const struct finding_lines *lines,
                                enum style style)
{
    int width = 0;
    for (size_t i = 0; i < lines->count; i++) {
        int length = (int)strlen(lines->items[i].location);
        width = length > width && length <= WIDEST_LOCATION ? length : width;
    }
    for (size_t i = 0; i < lines->count; i++) {
        const struct finding_line *item = &lines->items[i];
        print(out, STYLE_PLAIN, "%*s", indent, "");
        if (*item->location)
            print(out, STYLE_NAME, "%-*s  ", width, item->location);
        print_line(out, style, "%s", item->text);
    }
}

static void print_facts(struct output *out, const struct finding *finding)
{
    if (finding->fact_count)
        print_line(out, STYLE_PLAIN, "  Facts:");
    for (size_t i = 0; i < finding->fact_count; i++) {
        const struct finding_line *line = &finding->facts[i].line;
        print(out, STYLE_NAME, "    %s%s", line->location, *line->location ? "  " : "");
        print_line(out, STYLE_PLAIN, "%s", line->text);
    }
}

void print_finding(struct output *out, const struct finding *finding)
{
    static const enum style styles[SEVERITY_COUNT] = {STYLE_ERROR, STYLE_WARNING, STYLE_HEADING,
                                                      STYLE_DIM};
    print(out, styles[finding->severity], "%s: %s", severity_names[finding->severity],
          finding_kind_names[finding->kind]);
    print_line(out, STYLE_HEADING, "%s%s", *finding->module ? "  " : "", finding->module);
    print_wrapped(out, STYLE_PLAIN, "  ", finding->message);
    print_finding_lines(out, 4, &finding->evidence, STYLE_PLAIN);
    print_facts(out, finding);
    if (finding->fix)
        print_wrapped(out, STYLE_PLAIN, "  Fix: ", finding->fix);
    if (finding->shows_patch)
        print_diff_lines(out, finding->patch);
    else
        print_finding_lines(out, 4, &finding->edits, STYLE_GOOD);
    if (finding->command)
        print_line(out, STYLE_GOOD, "    $ %s", finding->command);
    if (finding->command && strstr(finding->command, REDACTED))
        print_line(out, STYLE_PLAIN,
                   "    Put your own value in place of each " REDACTED
                   ": a trace does not keep them.");
}

static void print_tally(struct output *out, const struct doctor_answer *answer)
{
    const struct analysis *analysis = answer->overview.analysis;
    const struct findings *findings = answer->findings;
    const char *tally = NULL;
    for (enum severity severity = 0; severity < SEVERITY_BENIGN; severity++) {
        const char *words =
            words_count(&out->arena, findings->counts[severity], severity_names[severity]);
        if (findings->counts[severity])
            tally = tally ? arena_printf(&out->arena, "%s, %s", tally, words) : words;
    }
    if (tally)
        print(out, STYLE_HEADING, "%s.", tally);
    else if (answer->overview.is_log)
        print(out, STYLE_HEADING, "Nothing could be examined.");
    else if (analysis->evidence.troubled)
        print(out, STYLE_WARNING, "The run did not go cleanly, and no diagnosis explains why.");
    else
        print(out, STYLE_GOOD, "No problems found in %s.",
              words_count(&out->arena, analysis->profile.loaded_count, "module"));
    if (answer->count < findings->count)
        print(out, STYLE_DIM, " --all adds %s.",
              words_count(&out->arena, findings->counts[SEVERITY_BENIGN], "benign finding"));
    print_newline(out);
}

void print_doctor(struct output *out, const struct doctor_answer *answer, size_t rows)
{
    const struct analysis *analysis = answer->overview.analysis;
    const struct findings *findings = answer->findings;
    size_t count = answer->count;
    rows = rows ? rows : DEFAULT_ROWS;
    if (answer->reruns)
        print_cure(out, answer->reruns);
    print_alerts(out, &analysis->evidence.alerts);
    for (size_t i = 0; i < count && i < rows; i++) {
        const struct process *process = findings->items[i]->span->track->process;
        print_finding(out, findings->items[i]);
        if (analysis->profile.process_count > 1)
            print_line(out, STYLE_DIM, "  Seen in process %lld: %s", (long long)process->pid,
                       words_command_line(&out->arena, process));
        print_newline(out);
    }
    if (count > rows)
        print_line(out, STYLE_DIM, "... and %zu more; --top %zu shows them.", count - rows, count);
    if (answer->reruns)
        print_other_changes(out, answer->reruns);
    print_tally(out, answer);
    for (size_t i = 0; i < count; i++) {
        if (findings->items[i]->patch && !findings->items[i]->unpatched) {
            print_line(out, STYLE_DIM, "--patch writes the fixes to source as a patch.");
            break;
        }
    }
    print_notes(out, &analysis->notes);
}

void print_patch_account(struct output *out, const struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = findings->items[i];
        const char *why = finding->change_count ? finding->unpatched : "its fix is no edit";
        if (finding->severity <= SEVERITY_WARNING || finding->patch)
            print_line(out, STYLE_PLAIN, "%s: %s %s%s%s", why ? "Left out" : "In the patch",
                       finding_kind_names[finding->kind], finding->module, why ? ", since " : "",
                       why ? why : "");
    }
    if (!findings->patch || !*findings->patch)
        print_line(out, STYLE_WARNING, "The patch is empty. Without --patch, doctor says more.");
}

#include "render/text/crash.h"

#include "render/text/alerts.h"
#include "render/text/parts.h"

enum {
    MOST_FINDINGS = 2
};

void print_crash(struct output *out, const struct analysis *analysis,
                 const struct findings *findings, const char *path)
{
    print_alerts(out, &analysis->evidence.alerts);
    size_t shown = 0;
    for (; shown < findings->count && shown < MOST_FINDINGS && findings->items[shown]->fatal;
         shown++) {
        print_finding(out, findings->items[shown]);
        print_newline(out);
    }
    size_t more = findings->count - findings->counts[SEVERITY_BENIGN] - shown;
    const char *quoted = words_shell_quoted(&out->arena, path);
    if (more)
        print_line(out, STYLE_DIM, "For %s: importtrace doctor %s",
                   words_count(&out->arena, more, "more finding"), quoted);
    print_line(out, STYLE_DIM,
               "For the times up to the crash: importtrace report %s --show modules", quoted);
    print_notes(out, &findings->notes);
}

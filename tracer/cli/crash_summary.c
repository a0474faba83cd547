#include "cli/crash_summary.h"

#include "analysis/evidence/crash.h"
#include "cli/file_system.h"
#include "render/text/crash.h"

bool crash_summary_print(struct output *out, const struct analysis *analysis, const char *path)
{
    if (!crashed_in_import(&analysis->evidence))
        return false;
    /* A summary is shared as a page is, in the log of a CI job. */
    struct findings findings = diagnose_for_page(analysis, path);
    bool explained = findings.count && findings.items[0]->fatal;
    if (explained)
        print_crash(out, analysis, &findings, path);
    findings_free(&findings);
    return explained;
}

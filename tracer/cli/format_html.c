#include "cli/diagnosis.h"
#include "render/page/page.h"
#include "render/report.h"

static void write_html(struct output *out, const struct report *report)
{
    struct findings findings = diagnose(report->analysis, report->path);
    page_write(out, report->analysis, &findings, NULL);
    findings_free(&findings);
}

const struct format format_html = {"html", write_html};

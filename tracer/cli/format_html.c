#include "cli/format.h"
#include "cli/page.h"

static void write_html(struct output *out, const struct report *report)
{
    page_write(out, report->analysis);
}

const struct format format_html = {"html", write_html};

#include "render/text/doctor.h"

#include <string.h>

#include "render/json/parts.h"

enum {
    WIDEST_PLACE = 44
};

static void print_remarks(struct output *out, int indent, const struct remarks *remarks,
                          enum style style)
{
    int width = 0;
    for (size_t i = 0; i < remarks->count; i++) {
        int length = (int)strlen(remarks->items[i].place);
        width = length > width && length <= WIDEST_PLACE ? length : width;
    }
    for (size_t i = 0; i < remarks->count; i++) {
        const struct remark *remark = &remarks->items[i];
        print(out, STYLE_PLAIN, "%*s", indent, "");
        if (*remark->place)
            print(out, STYLE_NAME, "%-*s  ", width, remark->place);
        print_line(out, style, "%s", remark->text);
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
    print_remarks(out, 4, &finding->evidence, STYLE_PLAIN);
    if (finding->fix)
        print_wrapped(out, STYLE_PLAIN, "  Fix: ", finding->fix);
    print_remarks(out, 4, &finding->edits, STYLE_GOOD);
    if (finding->command)
        print_line(out, STYLE_GOOD, "    $ %s", finding->command);
}

static void json_remarks(struct json *json, const char *key, const struct remarks *remarks)
{
    json_array(json, key);
    for (size_t i = 0; i < remarks->count; i++) {
        const struct remark *remark = &remarks->items[i];
        json_object(json, NULL);
        json_string(json, "file", remark->file);
        if (remark->line)
            json_integer(json, "line", remark->line);
        else
            json_null(json, "line");
        json_string(json, "text", remark->text);
        json_end(json);
    }
    json_end(json);
}

void json_finding(struct json *json, const struct finding *finding)
{
    const struct args *site = finding->site ? finding->site->args : NULL;
    json_string(json, "kind", finding_kind_names[finding->kind]);
    json_string(json, "severity", severity_names[finding->severity]);
    json_string(json, "module", finding->module);
    json_string(json, "message", finding->message);
    json_arg(json, site, KEY_FILE);
    json_arg(json, site, KEY_LINE);
    json_integer(json, "pid", finding->span->track->process->pid);
    json_boolean(json, "fatal", finding->fatal);
    if (finding->cost_ns)
        json_microseconds(json, "cost_us", finding->cost_ns);
    else
        json_null(json, "cost_us");
    json_remarks(json, "evidence", &finding->evidence);
    json_string(json, "fix", finding->fix);
    json_remarks(json, "edits", &finding->edits);
    json_string(json, "command", finding->command);
}

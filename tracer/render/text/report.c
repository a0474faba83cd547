#include "render/text/commands.h"

#include "render/text/bodies.h"
#include "render/text/fleet.h"

enum {
    DEFAULT_ROWS = 20
};

static const struct {
    const char *name, *title;
    section *print;
} sections[] = {
    {"phases", "Phases", section_phases},
    {"processes", "Processes", section_processes},
    {"roles", "Import time per process", section_roles},
    {"late", "Late imports", section_late},
    {"threads", "Threads, greenlets and sub-interpreters", section_threads},
    {"packages", "Packages", section_packages},
    {"modules", "Modules", section_modules},
    {"lines", "Top-level statements", section_lines},
    {"callees", "What top-level statements call", section_callees},
    {"failures", "Failed imports", section_failures},
    {"bytecode", "Modules without fresh bytecode", section_bytecode},
    {"startup", ".pth files and sitecustomize", section_startup},
    {"pauses", "Garbage collections and lock waits", section_pauses},
    {"effects", "Side effects", section_effects},
    {"lazy", "Lazy imports", section_lazy},
    {"hits", "Cached imports", section_hits},
};

const char *section_name(size_t index)
{
    return index < COUNT_OF(sections)    ? sections[index].name
           : index == COUNT_OF(sections) ? "all"
                                         : NULL;
}

void print_report(struct output *out, const struct report *report)
{
    print_headline(out, &report->answer->overview);
    if (!report->sections)
        print_summary(out, report);
    unsigned all = 1U << COUNT_OF(sections);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (!(report->sections & (1U << i | all)))
            continue;
        print_heading(out, "%s", sections[i].title);
        if (!sections[i].print(out, report, report->top ? report->top : DEFAULT_ROWS))
            print_line(out, STYLE_DIM, "  none recorded");
    }
    print_notes(out, &report->answer->overview.analysis->notes);
}

#include "cli/evidence.h"
#include "cli/format.h"
#include "cli/wording.h"

static void write_text(struct output *out, const struct report *report)
{
    const struct profile *profile = &report->analysis->profile;
    print_line(out, STYLE_HEADING, "%s importing %s", words_time(&out->arena, profile->total_ns),
               words_count(&out->arena, (int64_t)profile->loaded_count, "module"));
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (profile->phase_ns[phase])
            print_line(out, STYLE_PLAIN, "%12s  %s",
                       words_time(&out->arena, profile->phase_ns[phase]), phase_labels[phase]);
    print_notes(out, report->analysis);
}

const struct format format_text = {"text", write_text};

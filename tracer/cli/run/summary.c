#include "cli/run/summary.h"

#include <string.h>

#include "cli/crash_summary.h"
#include "cli/entry_point.h"
#include "cli/file_system.h"
#include "cli/input.h"
#include "cli/source_uses.h"
#include "render/text/commands.h"
#include "trace/read/reader.h"

static bool open_own_traces(struct input *input, const struct destination *destination)
{
    struct read_error error;
    *input = (struct input){.path = destination->shown};
    input->trace = trace_read_files(destination->files, destination->file_count, &error);
    if (input->trace) {
        input->analysis = analysis_build(input->trace, NULL);
        entry_point_adopt(&input->analysis->profile);
        analysis_split_bodies(input->analysis, source_text_read);
    } else
        fail("%s", error.message);
    return input->trace != NULL;
}

bool run_print_progress(const struct destination *destination, long run, long runs)
{
    struct input input;
    if (!open_own_traces(&input, destination))
        return false;
    const struct profile *profile = &input.analysis->profile;
    struct output out = output_to(stderr);
    print_line(&out, STYLE_DIM, "importtrace: run %ld of %ld: %s importing %s", run, runs,
               words_time(&out.arena, profile->total_ns),
               words_count(&out.arena, profile->loaded_count, "module"));
    output_close(&out, 0);
    input_close(&input);
    return true;
}

/* What follows a newline in a note is a command, which must stay on one line. */
static void print_site_shim_notes(struct output *out, const struct site_shim *site_shim,
                                  const char *lead)
{
    for (size_t i = 0; i < site_shim->notes.count; i++) {
        const char *note = site_shim->notes.items[i], *command = strchrnul(note, '\n');
        print_wrapped(out, STYLE_WARNING, lead,
                      arena_printf(&out->arena, "%.*s", (int)(command - note), note));
        if (*command)
            print_line(out, STYLE_NAME, "%*s  %s", (int)strlen(lead), "", command + 1);
    }
}

/* `caveat` may be NULL. It closes the input. */
static void print_outcome(struct input *input, const struct site_shim *site_shim,
                          const char *caveat)
{
    struct output messages = output_to(stderr), *out = &messages;
    print_newline(out);
    if (!crash_summary_print(out, input->analysis, input->path)) {
        uses_read_for_suggestions(input->analysis, source_uses_read);
        struct report_answer answer = report_answer(input->analysis, MEASURE_SELF, REPORT_ADVICE);
        print_report(out, &(struct report){.answer = &answer, .path = input->path});
        report_answer_free(&answer);
    }
    if (site_shim->notes.count && !input->analysis->notes.count)
        print_newline(out);
    print_site_shim_notes(out, site_shim, "Note: ");
    print_newline(out);
    print(out, STYLE_PLAIN, "The trace is in %s. For a flame graph: ", input->path);
    print_line(out, STYLE_NAME, "importtrace view %s",
               words_shell_quoted(&out->arena, input->path));
    if (caveat)
        print_wrapped(out, STYLE_WARNING, "", caveat);
    output_close(out, 0);
    input_close(input);
}

/* The other commands read a whole directory, or just one file. Either may not be this run. */
static const char *caveat_for(struct arena *arena, const struct destination *destination)
{
    if (destination->directory && destination->earlier_count && destination->file_count == 1)
        return arena_printf(arena, "%s also holds %s from before, which would be added to it.",
                            destination->shown,
                            words_count(arena, destination->earlier_count, "trace"));
    if (destination->directory && destination->earlier_count)
        return arena_printf(arena,
                            "It also holds %s from before, which the other commands would add to "
                            "these. Use a new directory to keep a run apart.",
                            words_count(arena, destination->earlier_count, "trace"));
    if (!destination->directory && destination->file_count > 1)
        return arena_printf(arena,
                            "That is one of %zu processes, and the rest are beside it. With "
                            "-o DIRECTORY/ the other commands read them all.",
                            destination->file_count);
    return NULL;
}

void run_print_summary(const struct destination *destination, const struct site_shim *site_shim)
{
    struct input input;
    if (!open_own_traces(&input, destination))
        return;
    if (destination->file_count == 1 && (destination->earlier_count || !destination->directory))
        input.path = destination->files[0];
    print_outcome(&input, site_shim, caveat_for(command_arena, destination));
}

void run_print_median(const char *directory, const struct site_shim *site_shim)
{
    struct input input;
    if (input_open(&input, directory, NULL))
        print_outcome(&input, site_shim, NULL);
}

void run_print_no_trace(const char *reason, const struct site_shim *site_shim)
{
    struct output out = output_to(stderr);
    print(&out, STYLE_ERROR, "importtrace: ");
    print_line(&out, STYLE_PLAIN, "no trace was written");
    print_site_shim_notes(&out, site_shim, "  ");
    if (reason)
        print_wrapped(&out, STYLE_WARNING, "  ", reason);
    output_close(&out, 0);
}


#include <inttypes.h>

#include "analysis/describe.h"
#include "render/text/alerts.h"
#include "render/text/bodies.h"
#include "render/text/fleet.h"
#include "render/text/parts.h"
#include "render/text/sections.h"
#include "render/text/uses.h"

enum {
    LONGEST_GROUP = 3,
    PHASE_ROWS = 6,
    DEFAULT_ROWS = 5,
    MOST_PROBLEMS = 3
};

static void print_sum(struct output *out, const struct profile *profile,
                      struct thread_counts counts)
{
    if (profile->process_count > 1)
        print(out, STYLE_PLAIN, ", %s", profile->basis);
    else if (counts.threads + counts.greenlets > 1)
        print(out, STYLE_PLAIN, ", summed over %zu %s", counts.threads + counts.greenlets,
              !counts.greenlets    ? "threads"
              : counts.threads > 1 ? "threads and greenlets"
                                   : "greenlets");
}

void print_headline(struct output *out, const struct overview *overview)
{
    const struct analysis *analysis = overview->analysis;
    const struct profile *profile = &analysis->profile;
    const struct process *first = profile->processes[0];
    struct arena *arena = &out->arena;
    const char *python = arg_text(first->header, KEY_PYTHON);
    size_t preloaded = arg_list(first->header, KEY_PRELOADED)->count;
    print_alerts(out, &analysis->evidence.alerts);
    print(out, STYLE_NAME, "%s", words_command_line(arena, first));
    if (python)
        print(out, STYLE_DIM, "  Python %s", python);
    if (preloaded)
        print(out, STYLE_DIM, "  (%s loaded before tracing)",
              words_count(arena, preloaded, "module"));
    print_newline(out);
    print_labels(out, &analysis->fleet);

    print(out, STYLE_HEADING, "%s importing %s", words_time(arena, profile->total_ns),
          words_count(arena, profile->loaded_count, "module"));
    print_sum(out, profile, overview->threads);
    if (profile->cpu_us)
        print(out, STYLE_PLAIN, ", with %s of CPU", words_time(arena, 1000 * profile->cpu_us));
    if (profile->memory_kb)
        print(out, STYLE_PLAIN, "%s %s of memory", profile->cpu_us ? " and" : ", with",
              words_memory(arena, profile->memory_kb));
    print_newline(out);
}

static void print_in_progress(struct output *out, const struct report_answer *answer)
{
    const struct activity *activity = answer->activity;
    for (size_t i = 0; i < activity->in_progress_count && i < MOST_PROBLEMS; i++) {
        const struct track *track = activity->in_progress[i]->track;
        print_newline(out);
        print(out, STYLE_ERROR, "Still importing %s when the trace ends",
              activity->in_progress[i]->name);
        if (answer->process_count > 1)
            print(out, STYLE_PLAIN, ", in process %" PRId64, track->process->pid);
        if (track->process->track_count > 1)
            print(out, STYLE_PLAIN, ", in %s", words_track(&out->arena, track));
        print_newline(out);
        print_chain(out, 2, activity->in_progress[i]);
    }
    if (activity->in_progress_count > MOST_PROBLEMS)
        print_line(out, STYLE_DIM, "  and on %zu more threads, which --format tree shows",
                   activity->in_progress_count - MOST_PROBLEMS);
}

static void print_failures(struct output *out, const struct report_answer *answer)
{
    struct arena *arena = &out->arena;
    size_t serious = 0;
    const struct activity *activity = answer->activity;
    while (serious < activity->failure_count &&
           activity->failures[serious].kind != FAILURE_OPTIONAL)
        serious++;
    if (serious) {
        print_newline(out);
        print(out, STYLE_HEADING, "Failed imports");
        print_line(out, STYLE_DIM, "  'importtrace doctor' explains them");
    }
    for (size_t i = 0; i < serious && i < MOST_PROBLEMS; i++) {
        const struct failure *failure = &activity->failures[i];
        bool uncaught = failure->kind == FAILURE_UNCAUGHT;
        print(out, STYLE_NAME, "  %s", place_of_span(arena, failure->import));
        print_line(out, STYLE_PLAIN, "  %s", words_import(arena, failure->import));
        print_line(out, uncaught ? STYLE_ERROR : STYLE_WARNING, "    %s%s",
                   uncaught ? "uncaught " : "", words_failure(arena, failure));
    }
    if (serious > MOST_PROBLEMS)
        print_line(out, STYLE_DIM, "  and %zu more, which --show failures lists",
                   serious - MOST_PROBLEMS);
}

static void print_suggestions(struct output *out, const struct report_answer *answer)
{
    const struct savings *savings = &answer->suggestions;
    if (savings->count) {
        print_newline(out);
        print(out, STYLE_HEADING, "Best imports to defer");
        print_line(out, STYLE_DIM, "  'importtrace savings' has more");
        print_savings(out, savings->items, savings->count, savings->count, LONGEST_GROUP);
    }
    if (answer->unsettled)
        print_reasons(out, savings->items, savings->count);
}

void print_summary(struct output *out, const struct report *report)
{
    const struct report_answer *answer = report->answer;
    const struct profile *profile = &answer->overview.analysis->profile;
    size_t rows = report->top ? report->top : DEFAULT_ROWS;
    if (profile->total_ns && !answer->overview.is_log) {
        print_newline(out);
        section_phases(out, report, rows > PHASE_ROWS ? rows : PHASE_ROWS);
    }
    if (profile->process_count > 1) {
        print_newline(out);
        section_processes(out, report, rows);
    }
    if (answer->has_submodules) {
        print_newline(out);
        section_packages(out, report, rows);
    }
    if (profile->loaded_count) {
        print_newline(out);
        section_modules(out, report, rows);
    }
    print_bodies(out, report, rows);
    print_suggestions(out, answer);
    print_never_used(out, answer->never_used, rows);
    print_fleet(out, report);
    print_in_progress(out, answer);
    print_failures(out, answer);
    print_pointers(out, answer->activity);
}

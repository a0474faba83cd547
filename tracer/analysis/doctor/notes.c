/* What could not be examined, and trouble that no finding accounts for. */
#include <stdlib.h>
#include <string.h>

#include "analysis/activity.h"
#include "analysis/doctor/checks.h"
#include "analysis/doctor/places.h"
#include "analysis/doctor/source.h"

static void note(struct exam *exam, const char *sentence)
{
    APPEND(exam->findings->notes, exam->findings->note_count, sentence);
}

static void note_absent_files(struct exam *exam)
{
    const struct process *process = exam->profile->processes[0];
    const char *const folders[] = {arg_text(process->header, KEY_CWD),
                                   arg_text(process->header, KEY_STDLIB)};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (folders[i] && !names_in(exam, folders[i])) {
            note(exam, SAY(exam,
                           "The program's files are not all here: %s cannot be read. Without them, "
                           "a hidden installed module goes unnoticed, and fixes are less exact.",
                           folders[i]));
            return;
        }
    }
}

static void note_probes(struct exam *exam)
{
    if (arg_is(exam->profile->processes[0]->header, KEY_RECORDER, "ebpf"))
        note(exam, "The probes do not see errors raised outside any import, such as for a name "
                   "that a script asks of a module. A trace recorded in the process lets doctor "
                   "say more.");
}

static void note_changed_source(struct exam *exam)
{
    for (size_t i = 0; i < exam->findings->count; i++) {
        const struct finding *finding = exam->findings->items[i];
        const struct span *site = finding->severity == SEVERITY_BENIGN ? NULL : finding->site;
        const char *line =
            site && arg_is(site->args, KEY_VIA, "statement") ? source_at(exam, site) : NULL;
        if (line && !source_find_word(line, "import") && !source_find_word(line, "from")) {
            note(exam, SAY(exam,
                           "%s is no longer an import, so the source has changed since the trace. "
                           "Record it again before you trust a fix.",
                           words_site(exam->arena, site)));
            return;
        }
    }
}

static void note_endings(struct exam *exam)
{
    size_t count;
    const struct span **open = activity_in_progress(exam->profile, &count);
    if (count)
        note(exam,
             SAY(exam,
                 "The trace ends during the import of %s: it crashed, hung or was stopped there.",
                 open[0]->name));
    free(open);

    for (size_t i = 0; i < exam->findings->count; i++)
        if (exam->findings->items[i]->fatal)
            return;
    for (size_t i = 0; i < exam->profile->process_count; i++) {
        const struct args *uncaught = exam->profile->processes[i]->uncaught;
        if (uncaught) {
            note(exam,
                 SAY(exam, "The program ended in an exception that the trace ties to no import: %s",
                     exception_words(exam, arg_text(uncaught, KEY_ERROR),
                                     arg_text(uncaught, KEY_MESSAGE))));
            return;
        }
    }
}

void note_limits(struct exam *exam)
{
    note_absent_files(exam);
    note_probes(exam);
    note_changed_source(exam);
    note_endings(exam);
}

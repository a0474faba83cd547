/* What could not be examined, and trouble that no finding accounts for. */

#include "analysis/activity.h"
#include "analysis/doctor/doctor.h"
#include "analysis/doctor/import_error.h"
#include "analysis/doctor/module_files.h"
#include "analysis/doctor/source.h"

static void note_absent_files(struct doctor *doctor)
{
    const struct process *process = doctor->profile->processes[0];
    const char *const folders[] = {arg_text(process->header, KEY_CWD),
                                   arg_text(process->header, KEY_STDLIB)};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (folders[i] && !names_in(doctor, folders[i])) {
            notes_add(&doctor->findings->notes,
                      "The program's files are not all here: %s cannot be read. Without them, "
                      "a hidden installed module goes unnoticed, and fixes are less exact.",
                      folders[i]);
            return;
        }
    }
}

static void note_ebpf_limits(struct doctor *doctor)
{
    if (arg_is(doctor->profile->processes[0]->header, KEY_RECORDER, RECORDER_EBPF))
        notes_add(&doctor->findings->notes,
                  "The probes do not see errors raised outside any import, such as for a name "
                  "that a script asks of a module. A trace recorded in the process lets doctor "
                  "say more.");
}

static void note_log_limits(struct doctor *doctor)
{
    if (process_is_log(doctor->profile->processes[0]))
        notes_add(
            &doctor->findings->notes,
            "A log cannot show the cause of a crash, a cycle, a hidden module or a failed "
            "import. To find those, record a trace: `importtrace run -o trace/ -- python app.py`.");
}

static void note_missing_steps(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->profile->process_count; i++) {
        if (arg_is(doctor->profile->processes[i]->header, KEY_DETAIL, DETAIL_MODULES)) {
            notes_add(
                &doctor->findings->notes,
                "At the detail `modules`, doctor cannot see where a search looked, which finder or "
                "loader is slow, legacy or stuck, why bytecode is stale or damaged, waits for the "
                "global import lock, or a `-m` that found nothing. For those, record with "
                "`--detail full`.");
            return;
        }
    }
}

static void note_changed_source(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->findings->count; i++) {
        const struct finding *finding = doctor->findings->items[i];
        const struct span *site = finding->severity == SEVERITY_BENIGN ? NULL : finding->site;
        const char *line = site && arg_is(site->args, KEY_VIA, via_names[VIA_STATEMENT])
                               ? source_at(doctor, site)
                               : NULL;
        if (line && !source_find_word(line, "import") && !source_find_word(line, "from")) {
            notes_add(&doctor->findings->notes,
                      "%s is no longer an import, so the source has changed since the trace. "
                      "Record it again before you trust a fix.",
                      words_site(doctor->arena, site));
            return;
        }
    }
}

static void note_endings(struct doctor *doctor)
{
    const struct activity *activity = activity_of(doctor->profile);
    if (activity->in_progress_count && !activity->in_progress[0]->inherited)
        notes_add(&doctor->findings->notes,
                  "The trace ends during the import of %s: it crashed, hung or was stopped there.",
                  activity->in_progress[0]->name);

    for (size_t i = 0; i < doctor->findings->count; i++)
        if (doctor->findings->items[i]->fatal)
            return;
    for (size_t i = 0; i < doctor->profile->process_count; i++) {
        const struct args *uncaught = doctor->profile->processes[i]->uncaught;
        /* Any other process has a finding for it. */
        if (uncaught && !doctor->profile->processes[i]->span_count) {
            notes_add(&doctor->findings->notes,
                      "The program ended in an exception that the trace ties to no import: %s",
                      exception_words(doctor, arg_text(uncaught, KEY_ERROR),
                                      arg_text(uncaught, KEY_MESSAGE)));
            return;
        }
    }
}

void note_limits(struct doctor *doctor)
{
    note_absent_files(doctor);
    note_ebpf_limits(doctor);
    note_log_limits(doctor);
    note_missing_steps(doctor);
    note_changed_source(doctor);
    note_endings(doctor);
}

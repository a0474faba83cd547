/* An exec into a Python that left no trace. Whatever went wrong after it is not here to be found.
 */
#include "analysis/doctor/diagnosis.h"

static void check(struct doctor *doctor)
{
    for (size_t p = 0; p < doctor->profile->process_count; p++) {
        const struct process *process = doctor->profile->processes[p];
        const struct process_ending *ending = evidence_of(doctor->evidence, process);
        const char *target = ending->exec_target ? ending->exec_target : "another program";
        bool hides_failure = ending->kind == ENDING_EXEC_OTHER && ending->status > 0;
        if ((ending->kind != ENDING_EXEC_UNTRACED && !hides_failure) || !process->span_count ||
            !doctor_is_new(doctor, FINDING_EXEC, target))
            continue;
        bool failed = ending->command_status != 0;
        struct finding *finding =
            doctor_report(doctor, FINDING_EXEC, failed ? SEVERITY_WARNING : SEVERITY_NOTE, "",
                          process->spans[process->span_count - 1]);
        finding->site = NULL;
        finding->message =
            FORMAT(doctor, "The process replaced itself with %s, which left no trace. %s", target,
                   failed ? "The command then failed, and the cause is in what was not recorded."
                          : "Its imports could not be examined.");
        ADD_EVIDENCE(doctor, finding, "%s", words_command_line(doctor->arena, process));
        finding->fix =
            hides_failure
                ? "That is no Python. If it starts one, have it keep the IMPORTTRACE variable."
                : "Record with `importtrace run --ebpf -o DIRECTORY/`, which follows an exec. Or "
                  "add "
                  "`-X importtrace=DIRECTORY/` to the new Python's arguments: that works under -E "
                  "and -I, where importtrace is installed for it, but not under -S.";
    }
}

const struct diagnosis exec_diagnosis = {.check = check};

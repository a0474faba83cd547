/* An extension that kills the process while it loads or initialises. */
#include <signal.h>

#include "analysis/doctor/binaries/binaries.h"

static const struct {
    int number;
    const char *name, *meaning, *fix;
} signals[] = {
    {SIGILL, "SIGILL",
     "That is an instruction which this processor does not run, most often because the build is "
     "for a newer one.",
     "Install or compile a build for this processor. Under emulation, use a native image."},
    {SIGBUS, "SIGBUS", "A library that is cut short, or is overwritten while in use, does that.",
     "Install it again, and check that the disk is not full."},
    {SIGSEGV, "SIGSEGV", "That is a bad access to memory.", NULL},
    {SIGABRT, "SIGABRT", "Native code gave up, and probably said why on standard error.", NULL},
    {SIGFPE, "SIGFPE", "That is an arithmetic fault in native code.", NULL},
};

static void report(struct doctor *doctor, const struct span *module, size_t row)
{
    struct finding *finding =
        doctor_report(doctor, FINDING_CRASH, SEVERITY_ERROR, module->name, module);
    finding->fatal = true;
    finding->message =
        FORMAT(doctor, "The process died of %s while the extension %s was loading. %s",
               signals[row].name, module->name, signals[row].meaning);
    add_chain(doctor, finding, module);
    add_evidence_at(doctor, finding, origin_of(module), 0, "never finished loading");
    finding->fix = signals[row].fix;
    if (finding->fix)
        return;
    finding->fix =
        FORMAT(doctor,
               "Import it alone. If that crashes too, install or build %s again for this "
               "Python. If not, it clashes with something loaded before it: import it first.",
               project_words(doctor, module));
    if (name_is_importable(module->name))
        finding->command = FORMAT(doctor, "%s -X faulthandler -c 'import %s'",
                                  invocation_of(doctor, process_of(module)).python, module->name);
}

static void scan(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->evidence->process_count; i++) {
        const struct process_ending *ending = &doctor->evidence->endings[i];
        if (!ending->importing || !arg_is(ending->importing->args, KEY_KIND, KIND_EXTENSION))
            continue;
        for (size_t row = 0; row < COUNT_OF(signals); row++)
            if (signals[row].number == ending->signal)
                report(doctor, ending->importing, row);
    }
}

const struct diagnosis crash_diagnosis = {.scan = scan};

/* Native code that kills the process while a module loads or initialises. */
#include <signal.h>

#include "analysis/doctor/binaries/binaries.h"

enum {
    SHELL_SIGNAL_STATUS = 128
};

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

/* A module's file is recorded as it ends, so that of an unfinished one has to be looked for. */
static const char *file_loading(struct doctor *doctor, const struct span *module)
{
    const char *parent = name_parent(doctor->arena, module->name), *file = origin_of(module);
    const struct search_path *path =
        *parent ? package_path(doctor, module, parent) : search_path_at(doctor, module);
    for (size_t i = 0; !file && i < path->count; i++) {
        file = module_file_in(doctor, path->entries[i].folder, name_tail(module->name));
        file = file && names_in(doctor, file) ? NULL : file;
    }
    /* Nor is its package's, if that is still running. */
    path = search_path_at(doctor, module);
    for (size_t i = 0; !file && *parent && i < path->count; i++)
        file = module_file_in(doctor, path->entries[i].folder, module->name);
    return file;
}

static bool is_extension(struct doctor *doctor, const struct span *module)
{
    const char *file = file_loading(doctor, module);
    return file && strcmp(name_tail(file), "so") == 0;
}

static struct finding *report(struct doctor *doctor, const struct span *module)
{
    struct finding *finding =
        doctor_report(doctor, FINDING_CRASH, SEVERITY_ERROR, module->name, module);
    finding->fatal = true;
    add_chain(doctor, finding, module);
    add_evidence_at(doctor, finding, file_loading(doctor, module), 0, "never finished loading");
    return finding;
}

static void report_exit(struct doctor *doctor, const struct span *module, int status)
{
    struct finding *finding = report(doctor, module);
    finding->message = FORMAT(doctor,
                              "The process exited with status %d, and no exception, while the "
                              "extension %s was loading.",
                              status, module->name);
    finding->fix = "Native code called exit. See what it printed: libraries do that when a device, "
                   "a display or a setting is missing.";
}

static void suggest_alone(struct doctor *doctor, struct finding *finding, const struct span *module)
{
    finding->fix =
        FORMAT(doctor,
               "Import it alone. If that crashes too, %s. If not, it clashes with something "
               "loaded before it: import it first.",
               is_extension(doctor, module)
                   ? FORMAT(doctor, "install or build %s again for this Python",
                            project_words(doctor, module))
                   : "faulthandler shows the line that calls the library at fault");
    if (name_is_importable(module->name))
        finding->command = FORMAT(doctor, "%s -X faulthandler -c 'import %s'",
                                  invocation_of(doctor, process_of(module)).python, module->name);
}

static void report_signal(struct doctor *doctor, const struct span *module, size_t row)
{
    struct finding *finding = report(doctor, module);
    finding->message = FORMAT(doctor,
                              is_extension(doctor, module)
                                  ? "The process died of %s while the extension %s was loading. %s"
                                  : "The process died of %s, in native code, while "
                                    "%s was being imported. %s",
                              signals[row].name, module->name, signals[row].meaning);
    finding->fix = signals[row].fix;
    if (!finding->fix)
        suggest_alone(doctor, finding, module);
}

/* A shell, or any wrapper that follows its custom, passes a signal on in its status. */
static int signal_of(const struct doctor *doctor, const struct process_ending *ending)
{
    size_t cut_off = 0;
    for (size_t i = 0; ending->wrapped && i < doctor->evidence->process_count; i++)
        cut_off += doctor->evidence->endings[i].kind == ENDING_UNKNOWN;
    return ending->kind == ENDING_UNKNOWN && cut_off == 1
               ? ending->command_status - SHELL_SIGNAL_STATUS
               : ending->signal;
}

static void scan(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->evidence->process_count; i++) {
        const struct process_ending *ending = &doctor->evidence->endings[i];
        if (!ending->importing)
            continue;
        /* Another thread may have been importing when the program chose to exit. */
        if (ending->status > 0 && !ending->signal && !ending->error &&
            is_extension(doctor, ending->importing) && ending->process->track_count == 1)
            report_exit(doctor, ending->importing, ending->status);
        for (size_t row = 0; row < COUNT_OF(signals); row++)
            if (signals[row].number == signal_of(doctor, ending))
                report_signal(doctor, ending->importing, row);
    }
}

/* A pool stops its workers wherever they are, so a child's end matters only if more went wrong. */
static bool went_wrong(const struct doctor *doctor, const struct process *process)
{
    if (!process->parent)
        return !process->run || evidence_of(doctor->evidence, process)->command_status;
    for (size_t i = 0; i < doctor->evidence->process_count; i++) {
        const struct process_ending *other = &doctor->evidence->endings[i];
        if (other->command_status ||
            (other->process == process->parent && other->kind != ENDING_FINISHED))
            return true;
    }
    return false;
}

/* Nobody saw the signal of a child, or of a process that `run` did not start. */
static void check(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->evidence->process_count; i++) {
        const struct process_ending *ending = &doctor->evidence->endings[i];
        const struct span *module = ending->importing;
        if (!module || ending->kind != ENDING_UNKNOWN || !is_extension(doctor, module) ||
            !went_wrong(doctor, ending->process) || has_fatal_finding(doctor, ending->process) ||
            (ending->process->parent && has_fatal_finding(doctor, ending->process->parent)) ||
            !doctor_is_new(doctor, FINDING_CRASH, module->name))
            continue;
        struct finding *finding = report(doctor, module);
        finding->message = FORMAT(doctor,
                                  "The trace of the process stops while the extension %s was "
                                  "loading. Unless it hung or was killed there, that is a crash.",
                                  module->name);
        suggest_alone(doctor, finding, module);
    }
}

const struct diagnosis crash_diagnosis = {.scan = scan, .check = check};

/* A worker that was spawned runs the script again, and there starts a worker of its own. */
#include <inttypes.h>

#include "analysis/callers.h"
#include "analysis/doctor/diagnosis.h"

static bool is_start_of_worker(const struct span *import)
{
    return TEXT_IS_ONE_OF(import->name, "multiprocessing.popen_spawn_posix",
                          "multiprocessing.popen_forkserver");
}

static bool is_refusal(const char *message)
{
    return message && strstr(message, "finished its bootstrapping phase");
}

/* The script's top-level line among the callers. */
static struct caller top_line_of(const struct args *args, const char *module)
{
    struct caller caller;
    for (size_t i = 0; (caller = caller_at(args, i)).file; i++)
        if (!strcmp(caller.module, module) && !strcmp(caller.function, "<module>"))
            break;
    return caller;
}

static struct caller script_line(const struct args *args)
{
    return top_line_of(args, "__mp_main__");
}

static void report_script(struct doctor *doctor, const struct span *span, struct caller caller)
{
    if (!doctor_is_new(doctor, FINDING_NO_MAIN_GUARD, caller.file))
        return;
    struct finding *finding =
        doctor_report(doctor, FINDING_NO_MAIN_GUARD, SEVERITY_ERROR, "__main__", span);
    finding->fatal = true;
    finding->site = NULL;
    const char *script = short_path(span, caller.file);
    finding->message =
        FORMAT(doctor,
               "A spawned worker first imports the script again, as __mp_main__. There %s:%" PRId64
               " starts a process, which multiprocessing refuses with a RuntimeError.",
               script, caller.line);
    add_evidence_at(doctor, finding, caller.file, caller.line,
                    "starts a process, in every worker too");
    finding->fix =
        FORMAT(doctor, "Put that line, and the code that depends on it, under `if __name__ == "
                       "\"__main__\":`.");
    suggest_change(doctor, finding,
                   (struct source_change){"guard", .file = caller.file, .line = caller.line});
}

/* Any line that works only once fails there: it binds a port, say, or sets the start method. */
static void report_second_run(struct doctor *doctor, const struct span *span, struct caller caller)
{
    const struct args *exception = process_of(span)->uncaught;
    doctor_account_for(doctor, exception);
    if (!doctor_is_new(doctor, FINDING_NO_MAIN_GUARD, caller.file))
        return;
    struct finding *finding =
        doctor_report(doctor, FINDING_NO_MAIN_GUARD, SEVERITY_ERROR, "__main__", span);
    finding->fatal = true;
    finding->site = NULL;
    finding->message = FORMAT(
        doctor,
        "A spawned worker first imports the script again, as __mp_main__. There %s:%" PRId64
        " runs a second time, and raises %s",
        short_path(span, caller.file), caller.line,
        exception_words(doctor, arg_text(exception, KEY_ERROR), arg_text(exception, KEY_MESSAGE)));
    add_evidence_at(doctor, finding, caller.file, caller.line, "runs in every worker too");
    finding->fix = "Put that line, and the code that depends on it, under `if __name__ == "
                   "\"__main__\":`.";
}

/* Before 3.13, -X importtrace does not reach a worker. A script that has no guard at all, and then
 * failed or hung, shows the same. */
static bool lacks_guard(struct doctor *doctor, const struct span *import, struct caller caller)
{
    const struct process_ending *ending = evidence_of(doctor->evidence, process_of(import));
    const struct string_list *lines = source_lines(doctor, import, caller.file);
    return lines && doctor->profile->trace->process_count == 1 &&
           (ending->kind != ENDING_FINISHED || ending->command_status) &&
           strcmp(basename(caller.file), "__main__.py") != 0 &&
           !source_mentions(lines, "__main__") && !source_mentions(lines, "parent_process") &&
           !source_mentions(lines, "current_process");
}

static void scan(struct doctor *doctor)
{
    /* A fork server prints its worker's exception itself, so the trace has only the attempt. */
    for (size_t i = 0; i < doctor->import_count; i++) {
        const struct span *import = doctor->imports[i];
        if (!is_start_of_worker(import) || !arg_is(import->args, KEY_FUNCTION, "_Popen"))
            continue;
        struct caller in_parent = top_line_of(import->args, "__main__");
        if (script_line(import->args).file) {
            report_script(doctor, import, script_line(import->args));
        } else if (lacks_guard(doctor, import, in_parent)) {
            report_script(doctor, import, in_parent);
        }
    }
    for (size_t p = 0; p < doctor->profile->process_count; p++) {
        const struct process *process = doctor->profile->processes[p];
        struct caller caller = script_line(process->uncaught);
        if (!caller.file || !process->span_count)
            continue;
        const struct span *last = process->spans[process->span_count - 1];
        if (!is_refusal(arg_text(process->uncaught, KEY_MESSAGE))) {
            const struct process_ending *ending = evidence_of(doctor->evidence, process);
            if (!ending->fatal && ending->kind == ENDING_EXCEPTION &&
                !strstr(ending->error, "ImportError"))
                report_second_run(doctor, last, caller);
            continue;
        }
        /* Where the script only imports the module that starts it, that is the thing to fix. */
        if (!evidence_of(doctor->evidence, process)->fatal)
            report_script(doctor, last, caller);
        doctor_account_for(doctor, process->uncaught);
    }
}

static bool starts_worker(const struct span *span)
{
    return span->category == CATEGORY_IMPORT && is_start_of_worker(span);
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const struct process *process = process_of(error->root);
    if (!error->raised || !error_is(error, "RuntimeError") ||
        !(is_refusal(error_message(error)) ||
          (script_line(error->top->args).file && last_in(error->raised, starts_worker))))
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_NO_MAIN_GUARD, error->name);
    finding->severity = SEVERITY_ERROR;
    finding->message = FORMAT(doctor,
                              "%s starts a process while it is imported, and a spawned worker "
                              "imports it again. multiprocessing refuses that.",
                              error->name);
    finding->fix = FORMAT(doctor,
                          "Move that code of %s into a function, and call it under `if __name__ == "
                          "\"__main__\":` in the script.",
                          error->name);
    doctor_account_for(doctor, process->uncaught);
    return true;
}

const struct diagnosis spawn_diagnosis = {.scan = scan, .explain = explain};

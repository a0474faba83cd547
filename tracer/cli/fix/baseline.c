#include <string.h>

#include "cli/fix/checks.h"
#include "cli/fix/stages.h"
#include "cli/fix/trial.h"
#include "cli/run/launch_line.h"

enum {
    SAMPLES = 2,
    EXTRA_TRACES = 2 /* on a busy machine, a module's least time is the one to trust */
};

static bool accept(struct session *session, const struct outcome *outcome)
{
    const char *program = session->command[0], *words = outcome_words(outcome);
    if (outcome->end == RUN_NOT_STARTED)
        return session_fail(session, "%s %s%s", program, words,
                            strstr(program, ".py") ? "; put 'python' before it" : "");
    if (outcome->read_input)
        return session_fail(session,
                            "the command reads standard input, so it cannot be run again and "
                            "again. Give it arguments with which it does not, such as --help, or "
                            "its input from a file: sh -c 'COMMAND < FILE'");
    if (outcome->end == RUN_TIMED_OUT && session->until)
        return session_fail(session,
                            "the command %s, and has not printed '%s'. --timeout gives it longer",
                            words, session->until);
    if (outcome->end == RUN_TIMED_OUT)
        return session_fail(session,
                            "the command does not exit: it %s. For a server, pass --until with "
                            "text that it prints when it is ready; --timeout gives it longer",
                            words);
    if (session->until && outcome->end == RUN_EXITED)
        return session_fail(session, "the command never prints '%s'. It %s", session->until, words);
    return !outcome->status ||
           session_fail(session, "the command fails untraced, before any edit. It %s", words);
}

static bool explain_no_trace(struct session *session)
{
    struct launch_line line = launch_line_read((char *const *)session->command);
    site_shim_collect(&session->site_shim);
    if (line.blocking_flag)
        return session_fail(session,
                            "%s runs with -%c, which shuts out the recorder and the edits on "
                            "trial. Leave it out",
                            line.python, line.blocking_flag);
    if (session->site_shim.notes.count) {
        char *note = arena_printf(command_arena, "%s", session->site_shim.notes.items[0]);
        for (char *newline; (newline = strchr(note, '\n'));)
            *newline = ' ';
        return session_fail(session, "%s", note);
    }
    if (line.direct || line.option)
        return session_fail(session, "%s", launch_line_why_untraced(&line));
    return session_fail(session, "%s is not Python, and started no Python that could be traced",
                        session->command[0]);
}

static bool is_all_python2(const struct trace *trace)
{
    for (size_t i = 0; i < trace->process_count; i++)
        if (!text_after(arg_text_or(trace->processes[i]->header, KEY_PYTHON, ""), "2."))
            return false;
    return true;
}

static void find_main_process(struct session *session)
{
    const struct trace *trace = session->analysis->trace;
    size_t *counts = arena_array(command_arena, trace->process_count, sizeof *counts), best = 0;
    for (size_t i = 0; i < session->deferral.name_count; i++) {
        size_t index = session->deferral.names[i].statement->span->track->process->index;
        best = ++counts[index] > counts[best] ? index : best;
    }
    session->process = trace->processes[best];
    session->python = arg_text(session->process->header, KEY_EXECUTABLE);
}

static void keep_named(struct session *session, const char *kept)
{
    struct deferral *deferral = &session->deferral;
    const char *why = arena_printf(command_arena, "--keep names %s", kept);
    const struct module *module = profile_module(&session->analysis->profile, kept);
    if (!module)
        notes_add(&session->result.notes, "--keep %s: the command does not import it.", kept);
    for (size_t i = 0; i < deferral->name_count; i++) {
        struct name *name = &deferral->names[i];
        const char *dotted =
            name_join(command_arena, name->statement->target, name->imported ? name->imported : "");
        if (name_is_within(dotted, kept))
            name->left = why;
    }
    if (module)
        deferral_keep_loaded(deferral, module, why);
}

static void leave_foreign(struct session *session)
{
    size_t own = 0;
    for (size_t i = 0; i < session->deferral.name_count; i++) {
        struct name *name = &session->deferral.names[i];
        char *real = realpath(name->statement->file, NULL);
        if (real && path_below(session->root, real))
            own++;
        else
            name->left = real ? "the file is outside the working directory"
                              : "it is in no file that could be edited";
        free(real);
    }
    if (!own)
        notes_add(&session->result.notes,
                  "The command runs no import from a file of yours under %s. Installed packages "
                  "are never edited: run fix in the project's checkout, installed with "
                  "'pip install -e .'.",
                  session->root);
}

static bool trace(struct session *session)
{
    struct outcome outcome;
    session->analysis = trial_trace(session, (struct trial){.uses = true}, &outcome);
    if (!session->analysis)
        return explain_no_trace(session);
    if (is_all_python2(session->analysis->trace))
        return session_fail(session, "fix edits only Python 3, and the command runs Python 2.7. "
                                     "`importtrace why MODULE` shows which imports to move");
    if (!trial_succeeded(session, &outcome))
        return session_fail(session, "the command works untraced, but when traced with uses it %s",
                            outcome_words(&outcome));
    deferral_build(&session->deferral, session->analysis, FOR_TRIAL);
    session->result.before.modules = session->analysis->profile.loaded_count;
    for (size_t i = 0; i < EXTRA_TRACES; i++) {
        struct analysis *again = trial_trace(session, (struct trial){0}, &outcome);
        if (again)
            deferral_add_times(&session->deferral, &again->profile);
        /* The first trace of a server also holds the module that marks it ready. */
        if (again && session->until)
            session->result.before.modules = again->profile.loaded_count;
        trial_forget(again);
    }
    find_main_process(session);
    leave_foreign(session);
    for (size_t i = 0; i < session->kept_count; i++)
        keep_named(session, session->kept[i]);
    return true;
}

bool fix_baseline(struct session *session)
{
    session_progress("Running the command as it is");
    /* The first run compiles, and may warn as it does, so it is no sample. */
    for (size_t i = 0; i <= SAMPLES; i++) {
        struct outcome outcome = trial_run(session, (struct trial){0});
        if (!accept(session, &outcome))
            return false;
        if (i)
            add_sample(session, &outcome);
    }
    session_progress("Tracing its imports and their uses");
    if (!trace(session))
        return false;
    trial_share_bytecode(session);
    return true;
}

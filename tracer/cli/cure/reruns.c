#include "cli/cure/reruns.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/doctor/spans.h"
#include "cli/cure/commands.h"
#include "cli/file_system.h"
#include "cli/fix/guard.h"
#include "cli/fix/trial.h"
#include "cli/run/launch_line.h"
#include "cli/source_advice.h"

enum {
    MOST_CHANGES = 10
};

/* Whether each run that confirms a cure has the change. The order has no short period, so a command
 * that fails every second or third time cannot follow it. */
static const bool confirming[] = {true, false, true, true, false, false};

#define FORMAT(...) arena_printf(command_arena, __VA_ARGS__)

struct attempts {
    struct reruns *reruns;
    const struct analysis *analysis; /* of the first run */
    const struct findings *findings;
    const char *const *words; /* of the cure on trial */
};

static void close_trial(void *session)
{
    trial_close(session);
}

static void keep_environment(const void *context)
{
    (void)context;
}

/* It goes through `run`, so that the trace is the one that `doctor TRACE` would get. */
static struct outcome run_first(struct session *session, const char *trace)
{
    const char *start[] = {"/proc/self/exe", "run", "-o", trace, "--"};
    size_t count = 0;
    while (session->command[count])
        count++;
    const char **words = arena_array(command_arena, COUNT_OF(start) + count + 1, sizeof *words);
    memcpy((void *)words, (void *)start, sizeof start);
    memcpy((void *)(words + COUNT_OF(start)), (const void *)session->command,
           count * sizeof *words);
    struct guard guard = {.session = session};
    struct outcome outcome =
        process_run(&(struct launch){.words = words,
                                     .prepare = keep_environment,
                                     .listeners = {guard_before_write, NULL, &guard},
                                     .limit_ns = session->limit_ns,
                                     .until = session->until});
    guard_finish(&guard, false);
    process_obey_interrupt();
    return outcome;
}

const char *reruns_begin(struct reruns *reruns)
{
    struct session *session = &reruns->session;
    char root[PATH_MAX];
    if (!getcwd(root, sizeof root)) {
        fail("cannot find the working directory: %s", strerror(errno));
        return NULL;
    }
    session->root = FORMAT("%s", root);
    clock_gettime(CLOCK_REALTIME, &session->started);
    process_hold_interrupts(close_trial, session);
    session_progress("The command will be run now. If it fails, it will be rerun up to %zu times, "
                     "with one change at a time.",
                     1 + MOST_CHANGES + COUNT_OF(confirming));
    const char *trace = trial_open(session) ? FORMAT("%sfirst/", session->folder) : NULL;
    if (trace)
        reruns->first = run_first(session, trace);
    if (!trace || session->result.error) {
        fail("%s", session->result.error);
        return NULL;
    }
    /* A trial gives a traced run twice the limit, and these are all traced. */
    session->limit_ns /= 2;
    if (access(trace, F_OK) == 0 && rmdir(trace) != 0)
        return trace;
    struct output out = output_to(stderr);
    print_wrapped(&out, STYLE_PLAIN, "", reruns->first.streams[!session->until]);
    output_close(&out, STATUS_OK);
    fail("the command left no trace, so there is nothing to examine");
    return NULL;
}

void reruns_end(struct reruns *reruns)
{
    trial_close(&reruns->session);
    cJSON_Delete(reruns->session.patch);
    notes_free(&reruns->session.result.notes);
}

/* Runs it with the cure, or as it is for NULL. The trial builds on our own environment. */
static struct analysis *run_with(struct attempts *attempts, const struct cure *cure,
                                 struct outcome *outcome)
{
    struct session *session = &attempts->reruns->session;
    const char *const *command = session->command;
    const char *hidden =
        cure && cure->kind == CURE_NO_PYTHONPATH ? FORMAT("%s", getenv("PYTHONPATH") ?: "") : NULL;
    if (hidden)
        unsetenv("PYTHONPATH");
    session->command = cure ? attempts->words : command;
    struct trial trial = {.side = cure && cure->patch ? AFTER : BEFORE};
    struct analysis *analysis = trial_trace(session, trial, outcome);
    session->command = command;
    if (hidden)
        setenv("PYTHONPATH", hidden, 1);
    attempts->reruns->search.runs++;
    return analysis;
}

static bool passes_with(struct attempts *attempts, const struct cure *cure)
{
    struct outcome outcome;
    trial_forget(run_with(attempts, cure, &outcome));
    return trial_succeeded(&attempts->reruns->session, &outcome);
}

/* False if the edit cannot be made, or was tried already. */
static bool prepare_edit(struct attempts *attempts, struct cure *cure)
{
    struct session *session = &attempts->reruns->session;
    cJSON *patch = source_advice_edit(session->root, cure->changes, cure->change_count);
    const char *diff = text_of(patch, "diff"), *summary = text_of(patch, "summary");
    const struct cures *tried = &attempts->reruns->search.tried;
    bool is_new = *diff && *summary;
    for (size_t i = 0; i < tried->count; i++)
        is_new &= !tried->items[i].patch || strcmp(tried->items[i].patch, diff) != 0;
    if (!is_new) {
        cJSON_Delete(patch);
        return false;
    }
    cure->patch = diff;
    cure->change = FORMAT("%.*s", (int)strlen(summary) - 1, summary);
    attempts->words = session->command;
    return trial_apply(session, patch);
}

static bool prepare(struct attempts *attempts, struct cure *cure, const struct process *process)
{
    if (cure->change_count)
        return prepare_edit(attempts, cure);
    attempts->words = cure_command(cure, attempts->reruns->session.command, python_minor(process));
    return attempts->words;
}

/* A Python with no recorder can still say which modules it loads. */
static const char *verbose_log(struct attempts *attempts, const struct cure *cure)
{
    struct outcome outcome;
    setenv("PYTHONVERBOSE", "1", 1);
    trial_forget(run_with(attempts, cure, &outcome));
    unsetenv("PYTHONVERBOSE");
    return outcome.streams[!attempts->reruns->session.until];
}

/* For a run that passed: why it is no cure, or NULL. */
static const char *work_left_out(struct attempts *attempts, const struct cure *cure,
                                 const struct analysis *changed)
{
    struct changed_run run = {changed, changed ? NULL : verbose_log(attempts, cure)};
    const char *skipped = cure_skipped_module(attempts->analysis, attempts->findings, cure, run);
    if (skipped)
        return FORMAT("It passes, but without loading %s.", skipped);
    struct findings now = changed ? diagnose_for_patch(changed, NULL, NULL) : (struct findings){0};
    const struct finding *error = cure_hidden_error(attempts->findings, &now);
    const char *why = error ? FORMAT("It passes, but with an error: %s", error->message) : NULL;
    findings_free(&now);
    return why;
}

static void confirm(struct attempts *attempts, struct cure *cure)
{
    for (size_t i = 0; i < COUNT_OF(confirming); i++) {
        if (passes_with(attempts, confirming[i] ? cure : NULL) != confirming[i]) {
            cure->result = CURE_UNSTEADY;
            cure->detail = confirming[i] ? "It passed, and then failed with the same change."
                                         : "It passed, but then so did the unchanged command.";
            return;
        }
    }
    cure->result = CURE_WORKS;
}

static void try_cure(struct attempts *attempts, struct cure *cure)
{
    session_progress("Trying: %s", cure->change);
    struct outcome outcome;
    struct analysis *changed = run_with(attempts, cure, &outcome);
    if (!trial_succeeded(&attempts->reruns->session, &outcome)) {
        cure->result = CURE_FAILS;
        cure->detail = FORMAT("It %s%s", outcome_words(&outcome),
                              outcome.end == RUN_TIMED_OUT ? ". For a server, give --until." : "");
    } else if ((cure->detail = work_left_out(attempts, cure, changed))) {
        cure->result = CURE_DOES_LESS;
    } else {
        cure->detail = cure_moved_module(command_arena, attempts->analysis, changed);
        confirm(attempts, cure);
    }
    trial_forget(changed);
}

static const char *summary_of(const struct reruns *reruns, const struct cure *last)
{
    size_t passes = 1, failures = 2;
    for (size_t i = 0; i < COUNT_OF(confirming); i++)
        *(confirming[i] ? &passes : &failures) += 1;
    if (last && last->result == CURE_WORKS)
        return FORMAT("The command worked in all %zu runs with this change, and failed in all %zu "
                      "without it.",
                      passes, failures);
    if (last && last->result == CURE_UNSTEADY)
        return "The command fails only some of the time, so no change can be called its cure.";
    return reruns->search.tried.count ? "None of the changes that were tried made the command work."
                                      : "There was no change to try.";
}

/* It stops at the first change that works, or that shows the command to be unsteady. */
static const struct cure *try_each(struct attempts *attempts)
{
    struct session *session = &attempts->reruns->session;
    struct cures *tried = &attempts->reruns->search.tried;
    const struct process *process = cure_process(attempts->analysis, attempts->findings);
    session->python = arg_text(process->header, KEY_EXECUTABLE);
    struct cures cures =
        cures_propose(command_arena, attempts->analysis, attempts->findings, getenv("PYTHONPATH"));
    cures_add_pythons(&cures, session->command,
                      cure_missing_module(attempts->analysis, attempts->findings));
    for (int round = 0; round < 2 * CURE_KIND_COUNT; round++) {
        for (struct cure *cure = cures.items; cure && cure < cures.items + cures.count; cure++) {
            if ((int)cure->kind + (cure->is_indicated ? 0 : CURE_KIND_COUNT) != round ||
                attempts->reruns->search.runs >= 2 + MOST_CHANGES || session->result.error ||
                !prepare(attempts, cure, process))
                continue;
            try_cure(attempts, cure);
            ARENA_APPEND(command_arena, tried->items, tried->count, *cure);
            if (cure->result == CURE_WORKS || cure->result == CURE_UNSTEADY)
                return &tried->items[tried->count - 1];
        }
    }
    return NULL;
}

bool reruns_search(struct reruns *reruns, const struct analysis *analysis,
                   const struct findings *findings)
{
    struct session *session = &reruns->session;
    struct cure_search *search = &reruns->search;
    struct attempts attempts = {reruns, analysis, findings, NULL};
    bool is_healthy_server =
        reruns->first.end == RUN_TIMED_OUT && !findings->counts[SEVERITY_ERROR];
    *search = (struct cure_search){
        .runs = 1,
        .failed = !trial_succeeded(session, &reruns->first) && !is_healthy_server,
        .status = reruns->first.end == RUN_EXITED ? reruns->first.status : -1};
    if (is_healthy_server) {
        search->summary = FORMAT("The command %s and was stopped, so no change was tried. "
                                 "--timeout gives it longer, and --until is for a server.",
                                 outcome_words(&reruns->first));
    } else if (!search->failed) {
        search->summary = "The command did not fail, so no change was tried.";
    } else if (passes_with(&attempts, NULL)) {
        search->summary =
            "The command failed, and then passed with no change but its own folder "
            "for bytecode and a fixed hash seed. So no change can be called its cure.";
    } else {
        const struct cure *last = try_each(&attempts);
        search->cure = last && last->result == CURE_WORKS ? last : NULL;
        search->summary = summary_of(reruns, last);
    }
    if (reruns->first.read_input)
        search->summary = FORMAT("%s It reads standard input, and was given none: to give it some, "
                                 "run sh -c 'COMMAND < FILE'.",
                                 search->summary);
    return !session->result.error || fail_false("%s", session->result.error);
}

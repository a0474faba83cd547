/* The checks that run the user's own commands. */
#include "cli/fix/checks.h"

#include "analysis/fix/same_output.h"
#include "cli/fix/trial.h"

enum {
    TEST_PATIENCE = 5 /* times its first run */
};

void add_sample(struct session *session, const struct outcome *outcome)
{
    for (size_t i = 0; i < 2; i++) {
        size_t count = session->sample_count;
        ARENA_APPEND(command_arena, session->samples[i], count, outcome->streams[i]);
    }
    session->sample_count++;
}

static const char *status_difference(struct session *session, const struct outcome *outcome)
{
    return trial_succeeded(session, outcome)
               ? NULL
               : arena_printf(command_arena, "the command %s", outcome_words(outcome));
}

static const char *difference(struct session *session, const struct outcome *outcome)
{
    const char *found = status_difference(session, outcome);
    for (size_t i = 0; !found && i < 2; i++) {
        found = output_difference(command_arena, session->samples[i], session->sample_count,
                                  outcome->streams[i]);
        if (found)
            found = arena_printf(command_arena, "%s changes: %s",
                                 i ? "standard error" : "the output", found);
    }
    return found;
}

const char *check_status(struct session *session)
{
    struct outcome outcome = trial_run(session, (struct trial){.side = AFTER});
    return status_difference(session, &outcome);
}

const char *check_output(struct session *session)
{
    struct outcome outcome = trial_run(session, (struct trial){.side = AFTER});
    if (!difference(session, &outcome))
        return NULL;
    /* A clock may have moved on since the samples, and that run may have warned as it compiled. */
    outcome = trial_run(session, (struct trial){.side = AFTER});
    struct outcome fresh = trial_run(session, (struct trial){.side = BEFORE});
    if (!trial_succeeded(session, &fresh))
        session_fail(session, "the command worked at first, but now without any edit it %s",
                     outcome_words(&fresh));
    add_sample(session, &fresh);
    return difference(session, &outcome);
}

static struct outcome run_test(const struct session *session, enum side side, int64_t limit_ns)
{
    const char *words[] = {"/bin/sh", "-c", session->test, NULL};
    return trial_run(session, (struct trial){.side = side, .words = words, .limit_ns = limit_ns});
}

const char *check_test(struct session *session)
{
    if (session->test && !session->test_before.wall_ns) {
        session_progress("Running the tests as they are");
        session->test_before = run_test(session, BEFORE, 0);
        if (!session->test_before.status)
            session_progress("Running the tests with the edits");
    }
    if (!session->test || session->test_before.status)
        return NULL;
    trial_was_seen(session);
    struct outcome outcome =
        run_test(session, AFTER, session->test_before.wall_ns * TEST_PATIENCE + session->limit_ns);
    session->test_saw_edits = trial_was_seen(session);
    return outcome.end == RUN_EXITED && !outcome.status
               ? NULL
               : arena_printf(command_arena, "the test command %s", outcome_words(&outcome));
}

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

const char *check_side_output(struct session *session, enum side side)
{
    struct outcome outcome = trial_run(session, (struct trial){.side = side});
    if (!difference(session, &outcome))
        return NULL;
    /* A clock may have moved on since the samples, and that run may have warned as it compiled. */
    outcome = trial_run(session, (struct trial){.side = side});
    struct outcome fresh = trial_run(session, (struct trial){.side = BEFORE});
    if (!trial_succeeded(session, &fresh))
        session_fail(session, "the command worked at first, but now without any edit it %s",
                     outcome_words(&fresh));
    add_sample(session, &fresh);
    return difference(session, &outcome);
}

const char *check_output(struct session *session)
{
    return check_side_output(session, AFTER);
}

static void list_untested(struct session *session)
{
    size_t number = 0;
    const cJSON *file;
    session->untested_count = 0;
    cJSON_ArrayForEach(file, cJSON_GetObjectItem(session->patch, "files"))
    {
        if (!trial_was_loaded(session, number++))
            ARENA_APPEND(command_arena, session->untested, session->untested_count,
                         text_of(file, "path"));
    }
}

const char *check_test(struct session *session)
{
    if (session->test && !session->test_before.wall_ns) {
        session_progress("Running the tests as they are");
        session->test_before = trial_run(session, (struct trial){.is_test = true});
        if (!session->test_before.status)
            session_progress("Running the tests with the edits");
    }
    if (!session->test || session->test_before.status)
        return NULL;
    int64_t limit_ns = session->test_before.wall_ns * TEST_PATIENCE + session->limit_ns;
    struct outcome outcome =
        trial_run(session, (struct trial){.side = AFTER, .is_test = true, .limit_ns = limit_ns});
    list_untested(session);
    /* A build in the tests may have compiled the unedited files over the prepared bytecode. */
    trial_apply(session, cJSON_Duplicate(session->patch, true));
    return outcome.end == RUN_EXITED && !outcome.status
               ? NULL
               : arena_printf(command_arena, "the test command %s", outcome_words(&outcome));
}

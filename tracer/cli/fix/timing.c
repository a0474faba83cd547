/* Times each command on each side that has edits. */
#include "cli/fix/stages.h"
#include "cli/fix/trial.h"

enum {
    LEAST_RUNS = 5,
    MOST_RUNS = 15,
    TIMING_SECONDS = 10
};

struct timing {
    enum side sides[SIDE_COUNT]; /* each has the edits of the one before it, and more */
    size_t side_count, count;
    int64_t time_ns[SIDE_COUNT][MOST_RUNS], cpu_ns[SIDE_COUNT][MOST_RUNS], spent_ns;
};

/* Whether every run of the side beat every unedited one, so that more runs would add little. */
static bool are_apart(const struct timing *timing, enum side side)
{
    size_t count = timing->count;
    for (size_t i = 0; i < count * count; i++)
        if (timing->time_ns[side][i / count] >= timing->time_ns[BEFORE][i % count])
            return false;
    return true;
}

static bool run_round(struct session *session, struct timing *timing)
{
    for (size_t turn = 0; turn < timing->side_count; turn++) {
        enum side side = timing->sides[(turn + timing->count) % timing->side_count];
        struct outcome outcome = trial_run(session, (struct trial){.side = side});
        if (!trial_succeeded(session, &outcome))
            return session_fail(session,
                                "the command is not reliable: in one run %s the edits it %s",
                                side == BEFORE ? "without" : "with", outcome_words(&outcome));
        timing->time_ns[side][timing->count] = outcome.time_ns;
        timing->cpu_ns[side][timing->count] = outcome.cpu_ns;
        timing->spent_ns += outcome.wall_ns;
    }
    timing->count++;
    return true;
}

static void count_modules(struct session *session, enum side side)
{
    struct outcome outcome;
    struct analysis *analysis = trial_trace(session, (struct trial){.side = side}, &outcome);
    session->result.after.modules = analysis ? analysis->profile.loaded_count : 0;
    trial_forget(analysis);
}

/* The side `chosen` has the patch that the user gets. */
static bool time_command(struct session *session, struct timing timing, enum side chosen)
{
    while (timing.count < LEAST_RUNS || timing.count % 2 == 0 ||
           (chosen != BEFORE && timing.count < MOST_RUNS && !are_apart(&timing, chosen) &&
            timing.spent_ns / 1000000000 < TIMING_SECONDS))
        if (!run_round(session, &timing))
            return false;
    struct fix_result *result = &session->result;
    size_t count = timing.count;
    if (timing.sides[timing.side_count - 1] == FAST) {
        enum side without = timing.sides[timing.side_count - 2];
        struct fix_fast_exit *fast_exit = &result->fast_exit;
        fix_times_set(&fast_exit->before, timing.time_ns[without], timing.cpu_ns[without], count);
        fix_times_set(&fast_exit->after, timing.time_ns[FAST], timing.cpu_ns[FAST], count);
        fast_exit->faster = runs_are_faster(timing.time_ns[without], timing.time_ns[FAST], count);
    }
    if (chosen == BEFORE)
        return true;
    if (chosen == FAST)
        count_modules(session, FAST);
    fix_times_set(&result->before, timing.time_ns[BEFORE], timing.cpu_ns[BEFORE], count);
    fix_times_set(&result->after, timing.time_ns[chosen], timing.cpu_ns[chosen], count);
    result->faster = runs_are_faster(timing.time_ns[BEFORE], timing.time_ns[chosen], count);
    result->runs = count;
    return true;
}

bool fix_time(struct session *session)
{
    struct timing timing = {.sides = {BEFORE}, .side_count = 1};
    if (session->patch)
        timing.sides[timing.side_count++] = AFTER;
    if (session->fast_patch)
        timing.sides[timing.side_count++] = FAST;
    if (timing.side_count == 1)
        return true;
    session_progress("Timing before and after");
    bool is_fast = session->fast_patch && session->wants_fast_exit;
    for (struct session *each = session; each && !session->result.error; each = each->next)
        if (!time_command(each, timing, is_fast ? FAST : session->patch ? AFTER : BEFORE))
            session_failure(session, each, NULL);
    return !session->result.error;
}

/* Times each command on each side that has edits. */
#include "cli/fix/stages.h"
#include "cli/fix/trial.h"

enum {
    LEAST_RUNS = 5,
    MOST_RUNS = 15,
    TIMING_SECONDS = 10,
    /* Before edits are dropped for want of a gain, there is one longer look. */
    PATIENT_RUNS = 41,
    PATIENT_SECONDS = 25
};

struct timing {
    enum side sides[SIDE_COUNT]; /* each has the edits of the one before it, and more */
    size_t side_count, count;
    int64_t time_ns[SIDE_COUNT][PATIENT_RUNS], cpu_ns[SIDE_COUNT][PATIENT_RUNS], spent_ns;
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

static bool deferrals_gain(const struct timing *timing)
{
    return runs_are_faster(timing->time_ns[BEFORE], timing->time_ns[AFTER], timing->count);
}

/* The side `chosen` has the patch that the user gets. Sets `gains` if the deferrals do. */
static bool time_command(struct session *session, struct timing timing, enum side chosen,
                         bool *gains)
{
    while (timing.count < LEAST_RUNS || timing.count % 2 == 0 ||
           (chosen != BEFORE && timing.count < MOST_RUNS && !are_apart(&timing, chosen) &&
            timing.spent_ns / 1000000000 < TIMING_SECONDS))
        if (!run_round(session, &timing))
            return false;
    bool in_doubt = timing.sides[1] == AFTER && !*gains && !deferrals_gain(&timing);
    while (in_doubt && timing.count < PATIENT_RUNS &&
           (timing.count % 2 == 0 || timing.spent_ns / 1000000000 < PATIENT_SECONDS))
        if (!run_round(session, &timing))
            return false;
    *gains |= timing.sides[1] == AFTER && deferrals_gain(&timing);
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

static void drop_deferrals(struct session *session)
{
    struct deferral *deferral = &session->deferral;
    for (size_t i = 0; i < deferral->name_count; i++) {
        struct name *name = &deferral->names[i];
        if (name->chosen)
            name->left = "deferring it showed no gain beyond noise";
        name->chosen = false;
    }
    deferral_settle(deferral);
    trial_apply(session, NULL);
    session->result.after = (struct fix_times){0};
    session->result.before = (struct fix_times){.modules = session->result.before.modules};
    session->result.fast_exit = (struct fix_fast_exit){.is_wanted = session->wants_fast_exit};
    session->result.runs = 0;
    session->result.faster = false;
}

/* Sets `gains` if the deferrals speed up any of the commands. */
static bool time_all(struct session *session, bool *gains)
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
        if (!time_command(each, timing, is_fast ? FAST : session->patch ? AFTER : BEFORE, gains))
            session_failure(session, each, NULL);
    return !session->result.error;
}

bool fix_time(struct session *session)
{
    /* A Python that ignores PEP 810 can show no gain from it. */
    bool gains = !session->patch || session->lazy_is_ignored;
    if (!time_all(session, &gains) || gains)
        return !session->result.error;
    session_tell(session, "The imports that could be deferred were tried and timed. They showed no "
                          "gain beyond noise, so they stay.");
    for (struct session *each = session; each; each = each->next)
        drop_deferrals(each);
    return !session->fast_patch || (fix_try_fast_exit(session) && time_all(session, &gains));
}

#include "analysis/answers/report.h"

#include "analysis/fleet/whose.h"
#include "analysis/namespace.h"

static int by_phase_time(const void *left, const void *right)
{
    const struct phase_row *a = left, *b = right;
    return a->time_ns != b->time_ns ? ORDER(b->time_ns, a->time_ns) : ORDER(a->phase, b->phase);
}

static void add_phases(struct report_answer *answer, const struct profile *profile)
{
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (profile->phase_ns[phase])
            answer->phases[answer->phase_count++] =
                (struct phase_row){.phase = phase, .time_ns = profile->phase_ns[phase]};
    SORT(answer->phases, answer->phase_count, by_phase_time);
    int64_t rest_ns = profile->total_ns;
    for (size_t i = 0; i < answer->phase_count; i++) {
        struct phase_row *row = &answer->phases[i];
        row->from_here_ns = rest_ns;
        row->share = (double)row->time_ns / (double)profile->total_ns;
        row->from_here_share = (double)rest_ns / (double)profile->total_ns;
        rest_ns -= row->time_ns;
    }
}

static struct package_row *package_rows(struct arena *arena, const struct package **packages,
                                        size_t count)
{
    struct package_row *rows = arena_array(arena, count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] =
            (struct package_row){packages[i], package_measures(packages[i]), .one_owner = true};
    return rows;
}

static void add_packages(struct report_answer *answer, const struct analysis *analysis)
{
    struct arena *arena = &answer->arena;
    const struct package **packages =
        rank_packages(arena, &analysis->profile, answer->order, &answer->package_count);
    answer->packages = package_rows(arena, packages, answer->package_count);
    for (size_t i = 0; i < answer->package_count; i++) {
        struct package_row *row = &answer->packages[i];
        const struct package **parts =
            namespace_parts(arena, analysis, row->package, answer->order, &row->part_count);
        row->parts = package_rows(arena, parts, row->part_count);
        for (size_t j = 0; j < row->part_count; j++)
            row->one_owner &= parts[j]->owner == OWNER_USER;
        answer->has_submodules |= row->package->self.modules > 1;
    }
}

static struct module_row module_row_of(const struct analysis *analysis, const struct module *module)
{
    return (struct module_row){module, module_measures(module),
                               fleet_module(&analysis->fleet, module),
                               module_ran(module) && module_mostly_compiled(module)};
}

static void add_modules(struct report_answer *answer, const struct analysis *analysis)
{
    const struct module **modules =
        rank_modules(&answer->arena, &analysis->profile, answer->order, &answer->module_count);
    const struct profile *profile = &analysis->profile;
    answer->modules = arena_array(&answer->arena, profile->module_count, sizeof *answer->modules);
    for (size_t i = 0; i < answer->module_count; i++)
        answer->modules[i] = module_row_of(analysis, modules[i]);
    struct module_row *others = answer->modules + answer->module_count;
    for (size_t i = 0; i < profile->module_count; i++)
        if (!module_ran(profile->modules[i]))
            others[answer->other_module_count++] = module_row_of(analysis, profile->modules[i]);
}

struct contender {
    int64_t time_ns;
    size_t *rank;
};

/* The ranks are in one array, so their addresses give the order of starting. */
static int by_time(const void *left, const void *right)
{
    const struct contender *a = left, *b = right;
    return a->time_ns != b->time_ns ? ORDER(b->time_ns, a->time_ns) : ORDER(a->rank, b->rank);
}

static void give_ranks(struct contender *contenders, size_t count)
{
    SORT(contenders, count, by_time);
    for (size_t i = 0; i < count; i++)
        *contenders[i].rank = i;
}

static void add_processes(struct report_answer *answer, const struct analysis *analysis)
{
    size_t count = answer->process_count = analysis->profile.process_count;
    answer->processes = arena_array(&answer->arena, count, sizeof *answer->processes);
    struct contender *contenders = arena_array(&answer->arena, count, sizeof *contenders);
    for (size_t i = 0; i < count; i++) {
        const struct process *process = analysis->profile.processes[i];
        struct process_row *row = &answer->processes[i];
        *row = (struct process_row){process, fleet_role_of(&analysis->fleet, process),
                                    .totals = totals_of_process(process)};
        contenders[i] = (struct contender){row->totals.total_ns, &row->rank};
    }
    give_ranks(contenders, count);
}

static void add_threads(struct report_answer *answer, const struct profile *profile)
{
    struct thread *threads = threads_find(profile, &answer->thread_count);
    size_t count = answer->thread_count;
    answer->threads = arena_array(&answer->arena, count, sizeof *answer->threads);
    struct contender *contenders = arena_array(&answer->arena, count, sizeof *contenders);
    for (size_t i = 0; i < count; i++) {
        answer->threads[i].thread = threads[i];
        contenders[i] = (struct contender){threads[i].totals.total_ns, &answer->threads[i].rank};
    }
    give_ranks(contenders, count);
    free(threads);
}

static void add_roles(struct report_answer *answer, const struct fleet *fleet)
{
    for (const struct role *role = fleet->roles; role < fleet->roles + PROCESS_ROLE_COUNT; role++)
        if (role->totals.count)
            answer->roles[answer->role_count++] = (struct role_row){
                role->name, per_process_of(role->totals), per_process_of(role->late)};
}

static void add_advice(struct report_answer *answer, const struct analysis *analysis)
{
    answer->suggestions = savings_suggest(analysis);
    for (size_t i = 0; i < answer->suggestions.count; i++)
        answer->unsettled |= answer->suggestions.items[i].judgement.verdict == VERDICT_UNKNOWN;
    answer->never_used = answer->overview.has_uses ? never_used_of(analysis) : NULL;
}

struct report_answer report_answer(const struct analysis *analysis, enum measure order,
                                   unsigned parts)
{
    const struct profile *profile = &analysis->profile;
    struct report_answer answer = {
        .overview = overview_of(analysis), .order = order, .activity = activity_of(profile)};
    answer.whose = whose_figures(&answer.arena, &analysis->fleet, profile);
    add_phases(&answer, profile);
    add_packages(&answer, analysis);
    add_modules(&answer, analysis);
    answer.lines = lines_answer(&answer.arena, analysis, NULL);
    add_roles(&answer, &analysis->fleet);
    if (parts & REPORT_DETAILS || profile->process_count > 1)
        add_processes(&answer, analysis);
    if (parts & REPORT_DETAILS) {
        add_threads(&answer, profile);
        answer.marks = profile_spans(profile, CATEGORY_MARK, &answer.mark_count);
    }
    if (parts & REPORT_ADVICE)
        add_advice(&answer, analysis);
    return answer;
}

void report_answer_free(struct report_answer *answer)
{
    savings_free(&answer->suggestions);
    free(answer->marks);
    arena_free(&answer->arena);
}

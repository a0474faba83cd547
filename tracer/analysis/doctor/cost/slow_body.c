/* A module whose own code takes much of start-up. */
#include "analysis/doctor/cost/put_off.h"
#include "analysis/doctor/diagnosis.h"

enum {
    LEAST_NS = 100000000,  /* for one that is a fifth of the whole */
    ALWAYS_NS = 500000000, /* however long the rest takes */
    MOST_LISTED = 3
};

/* A slow side effect has its own finding. */
static int64_t explained_ns(const struct doctor *doctor, const struct module *module)
{
    int64_t sum = 0;
    for (size_t i = 0; i < doctor->findings->count; i++) {
        const struct finding *finding = doctor->findings->items[i];
        if (finding->kind == FINDING_SIDE_EFFECT && finding->module == module->name)
            sum += finding->cost_ns;
    }
    return sum;
}

static void add_lines(struct doctor *doctor, struct finding *finding, struct body_view view)
{
    if (view.callee_count && view.callees[0].self_ns >= finding->cost_ns / 5)
        EXTEND(doctor, finding->message, "Of that, %s goes to %s, in %s.",
               words_time(doctor->arena, view.callees[0].self_ns), view.callees[0].name,
               words_count(doctor->arena, view.callees[0].count, "call"));
    for (size_t i = 0; i < view.line_count && i < MOST_LISTED; i++) {
        const struct body_line *line = &view.lines[i];
        if (i && line->self_ns < finding->cost_ns / 10)
            break;
        add_evidence_at(doctor, finding, line->body->file, line->line,
                        FORMAT(doctor, "%s  (%s)", line->source ? line->source : "this statement",
                               words_time(doctor->arena, line->self_ns)));
    }
}

static void report(struct doctor *doctor, const struct module *module)
{
    struct finding *finding =
        doctor_report(doctor, FINDING_SLOW_BODY, SEVERITY_NOTE, module->name, module->span);
    finding->cost_ns = module->phase_ns[PHASE_BODY];
    finding->message = FORMAT(doctor, "The body of %s takes %s, of %s for all imports.",
                              module->name, words_time(doctor->arena, finding->cost_ns),
                              words_time(doctor->arena, doctor->profile->total_ns));
    finding->fix = advice_to_put_off(doctor, module->span, "slow work");
    add_chain(doctor, finding, module->span);
    add_lines(doctor, finding, bodies_of_module(doctor->arena, doctor->bodies, module));
    if (bodies_hint(doctor->arena, doctor->bodies, doctor->profile, module))
        EXTEND(doctor, finding->fix,
               "'importtrace run --lines' shows which statement and function take the time.");
}

static void check(struct doctor *doctor)
{
    for (size_t i = 0; i < doctor->profile->module_count; i++) {
        const struct module *module = doctor->profile->modules[i];
        int64_t body_ns = module->phase_ns[PHASE_BODY];
        /* A module that is run with no import is the program itself. */
        if (module->state != MODULE_LOADED || body_ns < LEAST_NS || !import_of(module->span))
            continue;
        body_ns -= explained_ns(doctor, module);
        if (body_ns >= ALWAYS_NS ||
            (body_ns >= LEAST_NS && body_ns >= doctor->profile->total_ns / 5))
            report(doctor, module);
    }
}

const struct diagnosis slow_body_diagnosis = {.check = check};

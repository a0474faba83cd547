#include "analysis/answers/lines.h"

static void add_lines(struct arena *arena, struct lines_answer *answer, const struct bodies *bodies,
                      const struct module *module)
{
    struct body_view view = module ? bodies_of_module(arena, bodies, module)
                                   : (struct body_view){.line_count = bodies->line_count,
                                                        .callee_count = bodies->callee_count};
    answer->line_count = view.line_count;
    answer->lines = arena_array(arena, view.line_count, sizeof *answer->lines);
    int64_t sum_ns = 0;
    for (size_t i = view.line_count; i-- > 0;) {
        const struct body_line *line = module ? &view.lines[i] : bodies->lines[i];
        sum_ns += line->self_ns;
        answer->lines[i] = (struct line_row){line, body_line_place(arena, line),
                                             body_line_main_callee(line), sum_ns};
    }
    answer->callee_count = view.callee_count;
    answer->callees = arena_array(arena, view.callee_count, sizeof *answer->callees);
    for (size_t i = 0; i < view.callee_count; i++)
        answer->callees[i] = module ? &view.callees[i] : bodies->callees[i];
}

struct lines_answer lines_answer(struct arena *arena, const struct analysis *analysis,
                                 const struct module *module)
{
    const struct bodies *bodies = &analysis->bodies;
    const struct profile *profile = &analysis->profile;
    struct lines_answer answer = {.recorded = bodies->recorded,
                                  .hint = bodies_hint(arena, bodies, profile, module)};
    add_lines(arena, &answer, bodies, module);
    for (size_t i = 0; bodies->recorded && i < profile->module_count; i++)
        if (bodies->unsplit_ns[i] > 0 && (!module || module->index == i))
            ARENA_APPEND(arena, answer.unsplit, answer.unsplit_count,
                         (struct unsplit_row){profile->modules[i], bodies->unsplit_ns[i]});
    return answer;
}

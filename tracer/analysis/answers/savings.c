#include "analysis/answers/savings.h"

#include <sys/param.h>

struct savings_answer savings_answer(const struct analysis *analysis, size_t most)
{
    struct savings_answer answer = {.overview = overview_of(analysis),
                                    .ranking = savings_rank(analysis),
                                    .plan = plan_build(analysis)};
    struct savings *ranking = &answer.ranking;
    size_t kept = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        size_t *total = ranking->items[i].own ? &answer.own_total : &answer.library_total;
        if ((*total)++ < most) {
            ranking->items[kept] = ranking->items[i];
            saving_describe(analysis, ranking, &ranking->items[kept++]);
        }
    }
    ranking->count = kept;
    answer.own_count = MIN(answer.own_total, most);
    answer.never_used = answer.overview.has_uses ? uses_never_used(analysis) : NULL;
    return answer;
}

void savings_answer_free(struct savings_answer *answer)
{
    savings_free(&answer->ranking);
    plan_free(&answer->plan);
}

struct what_if_answer what_if_answer(const struct analysis *analysis,
                                     const struct module *const *modules, size_t module_count,
                                     const struct statement *const *statements,
                                     size_t statement_count)
{
    struct what_if_answer answer = {
        .overview = overview_of(analysis),
        .modules = modules,
        .module_count = module_count,
        .storage = savings_without(analysis, modules, module_count, statements, statement_count)};
    struct arena *arena = &answer.storage.arena;
    struct saving *saving = answer.storage.items;
    if (!module_count)
        saving->judgement =
            uses_judge(analysis, (struct indexes){saving->labels, saving->statement_count}, arena);
    for (size_t i = 0; i < saving->statement_count; i++) {
        const struct module *kept = saving_leaves_loaded(analysis, saving, i);
        if (kept)
            ARENA_APPEND(arena, answer.kept, answer.kept_count, kept);
    }
    answer.saving = saving;
    return answer;
}

void what_if_answer_free(struct what_if_answer *answer)
{
    savings_free(&answer->storage);
}

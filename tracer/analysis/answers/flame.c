#include "analysis/answers/flame.h"

struct flame_answer flame_answer(const struct analysis *analysis, enum measure order)
{
    struct flame_answer answer = {.analysis = analysis,
                                  .retained = order == MEASURE_RETAINED,
                                  .by_memory = order == MEASURE_MEMORY};
    answer.flame = (answer.retained ? flame_of_retention : flame_of_nesting)(analysis);
    if (answer.by_memory)
        flame_order_by_memory(&answer.flame);
    answer.packages = rank_packages(&answer.flame.arena, &analysis->profile, MEASURE_TOTAL,
                                    &answer.package_count);
    return answer;
}

void flame_answer_free(struct flame_answer *answer)
{
    flame_free(&answer->flame);
}

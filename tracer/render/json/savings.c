#include "render/json/commands.h"
#include "render/json/plan.h"
#include "render/json/uses.h"
#include "render/remaining.h"

void json_ranking(struct json *json, const char *key, const struct savings_answer *answer)
{
    const struct analysis *analysis = answer->overview.analysis;
    json_object(json, key);
    json_evidence(json, "evidence", &analysis->evidence);
    json_microseconds(json, "total_us", analysis->profile.total_ns);
    json_savings(json, "savings", answer->ranking.items, answer->ranking.count);
    json_integer(json, "saving_count", (int64_t)(answer->own_total + answer->library_total));
    json_plan(json, answer);
    if (answer->remaining)
        json_remaining(json, answer->remaining);
    json_never_used(json, answer->never_used);
    json_finish(json, &analysis->notes);
}

void json_what_if(struct json *json, const char *key, const struct what_if_answer *answer)
{
    const struct analysis *analysis = answer->overview.analysis;
    json_object(json, key);
    json_evidence(json, "evidence", &analysis->evidence);
    json_microseconds(json, "total_us", analysis->profile.total_ns);
    json_saving(json, answer->saving);
    json_finish(json, &analysis->notes);
}

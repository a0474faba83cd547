#include "render/json/commands.h"
#include "render/json/plan.h"
#include "render/json/uses.h"

void json_ranking(struct output *out, const struct analysis *analysis,
                  const struct savings *savings, size_t count)
{
    struct json json = json_start(out->stream);
    json_evidence(&json, "evidence", &analysis->evidence);
    json_microseconds(&json, "total_us", analysis->profile.total_ns);
    json_savings(&json, "savings", savings->items, count);
    json_plan(&json, analysis);
    json_never_used(&json, analysis);
    json_finish(&json, &analysis->notes);
}

void json_what_if(struct output *out, const struct analysis *analysis, const struct saving *saving)
{
    struct json json = json_start(out->stream);
    json_evidence(&json, "evidence", &analysis->evidence);
    json_microseconds(&json, "total_us", analysis->profile.total_ns);
    json_saving(&json, saving);
    json_finish(&json, &analysis->notes);
}

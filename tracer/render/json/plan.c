#include "render/json/plan.h"

#include "render/json/parts.h"

void json_plan(struct json *json, const struct plan *plan)
{
    json_object(json, "plan");
    json_saving(json, &plan->whole);
    json_array(json, "steps");
    for (size_t i = 0; i < plan->step_count; i++) {
        json_object(json, NULL);
        json_saving(json, &plan->steps[i].saving);
        json_microseconds(json, "total_saved_us", plan->steps[i].total.time_ns);
        json_boolean(json, "own", i < plan->own_step_count);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

#include "render/remaining.h"
#include "render/json/parts.h"

static void json_subcommands(struct json *json, const struct subcommands *found)
{
    if (!found->count) {
        json_null(json, "subcommands");
        return;
    }
    json_object(json, "subcommands");
    json_string(json, "framework", found->framework);
    json_string(json, "file", found->file);
    json_integer(json, "line", found->line);
    json_strings(json, "modules", found->modules, found->count);
    json_microseconds(json, "saved_us", found->saved.time_ns);
    json_microseconds(json, "typical_saved_us", found->typical_ns);
    json_microseconds(json, "least_saved_us", found->least_ns);
    json_microseconds(json, "saved_alone_us", found->alone_ns);
    json_string(json, "advice", found->advice);
    json_end(json);
}

void json_remaining(struct json *json, const struct remaining *remaining)
{
    json_array(json, "remaining");
    for (size_t i = 0; i < remaining->count; i++) {
        const struct remaining_cost *cost = &remaining->costs[i];
        json_object(json, NULL);
        json_string(json, "name", cost->name);
        json_microseconds(json, "time_us", cost->cost.time_ns);
        json_integer(json, "modules", (int64_t)cost->cost.modules);
        json_string(json, "file", cost->file);
        json_integer(json, "line", cost->line);
        json_integer(json, "statements", (int64_t)cost->other_statements + 1);
        json_string(json, "reason", cost->reason);
        json_string(json, "advice", cost->advice);
        json_end(json);
    }
    json_end(json);
    json_subcommands(json, &remaining->subcommands);
}

#include "render/json/uses.h"

#include "render/json/parts.h"

void json_never_used(struct json *json, const struct never_used *never_used)
{
    if (!never_used) {
        json_null(json, "never_used");
        return;
    }
    json_object(json, "never_used");
    json_microseconds(json, "total_us", never_used->cost.time_ns);
    json_integer(json, "module_count", never_used->cost.modules);
    json_integer(json, "memory_kb", never_used->cost.memory_kb);
    json_array(json, "modules");
    for (size_t i = 0; i < never_used->module_count; i++) {
        json_object(json, NULL);
        json_string(json, "name", never_used->modules[i]->name);
        json_microseconds(json, "self_us", never_used->modules[i]->self_ns);
        json_end(json);
    }
    json_end(json);
    json_statements(json, "statements", never_used->statements, never_used->statement_count);
    json_end(json);
}

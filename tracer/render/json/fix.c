#include "render/fix.h"
#include "render/json/parts.h"
#include "render/remaining.h"

static void json_edits(struct json *json, const struct fix_result *result)
{
    json_array(json, "edits");
    for (size_t i = 0; i < result->edit_count; i++) {
        const struct fix_edit *edit = &result->edits[i];
        json_object(json, NULL);
        json_string(json, "file", edit->file);
        json_integer(json, "line", edit->line);
        json_string(json, "module", edit->module);
        json_string(json, "name", edit->name);
        json_string(json, "kind", edit->kind);
        json_end(json);
    }
    json_end(json);
}

static void json_helpers(struct json *json, const struct fix_result *result)
{
    json_array(json, "helpers");
    for (size_t i = 0; i < result->helper_count; i++) {
        const struct fix_helper *helper = &result->helpers[i];
        json_object(json, NULL);
        json_string(json, "file", helper->file);
        json_strings(json, "names", helper->names, helper->name_count);
        json_string(json, "reason", helper->reason);
        json_end(json);
    }
    json_end(json);
}

static void json_left(struct json *json, const struct fix_result *result)
{
    json_array(json, "left");
    for (size_t i = 0; i < result->left_count; i++) {
        const struct fix_left *left = &result->left[i];
        json_object(json, NULL);
        json_string(json, "file", left->file);
        json_integer(json, "line", left->line);
        json_string(json, "module", left->module);
        json_integer(json, "statements", (int64_t)left->statements);
        json_string(json, "reason", left->reason);
        json_microseconds(json, "saved_us", left->cost.time_ns);
        json_integer(json, "modules", (int64_t)left->cost.modules);
        json_end(json);
    }
    json_end(json);
}

static void json_checks(struct json *json, const struct fix_result *result)
{
    json_array(json, "checks");
    for (size_t i = 0; i < result->check_count; i++) {
        json_object(json, NULL);
        json_string(json, "name", result->checks[i].name);
        json_string(json, "result", result->checks[i].passed ? "passed" : "not checked");
        json_string(json, "detail", result->checks[i].detail);
        json_end(json);
    }
    json_end(json);
}

static void json_times(struct json *json, const char *key, const struct fix_times *times)
{
    if (!times->median_ns) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    json_microseconds(json, "time_us", times->median_ns);
    json_microseconds(json, "least_us", times->least_ns);
    json_microseconds(json, "most_us", times->most_ns);
    json_microseconds(json, "cpu_us", times->cpu_ns);
    if (times->modules)
        json_integer(json, "modules", (int64_t)times->modules);
    json_end(json);
}

static void json_gain(struct json *json, const struct fix_result *result)
{
    json_times(json, "before", &result->before);
    json_times(json, "after", &result->after);
    json_integer(json, "runs", (int64_t)result->runs);
    json_boolean(json, "faster", result->faster);
    const struct fix_fast_exit *fast_exit = &result->fast_exit;
    json_object(json, "fast_exit");
    if (!result->command) {
        json_boolean(json, "made", fast_exit->is_made);
        json_string(json, "file", fast_exit->file);
        json_strings(json, "commands", fast_exit->commands, fast_exit->command_count);
        json_boolean(json, "start_only", fast_exit->is_start_only);
        json_string(json, "refusal", fast_exit->refusal);
    }
    json_times(json, "before", &fast_exit->before);
    json_times(json, "after", &fast_exit->after);
    json_boolean(json, "faster", fast_exit->faster);
    json_end(json);
}

void json_fix(struct output *out, const struct fix_result *result)
{
    struct json json = json_start(out->stream);
    json_boolean(&json, "verified", !result->error);
    json_string(&json, "error", result->error);
    json_boolean(&json, "written", result->written);
    json_strings(&json, "files", result->files, result->file_count);
    json_edits(&json, result);
    json_helpers(&json, result);
    json_left(&json, result);
    json_remaining(&json, &result->remaining);
    json_checks(&json, result);
    json_gain(&json, result);
    json_array(&json, "also");
    for (size_t i = 0; i < result->also_count; i++) {
        json_object(&json, NULL);
        json_string(&json, "command", result->also[i]->command);
        json_gain(&json, result->also[i]);
        json_remaining(&json, &result->also[i]->remaining);
        json_end(&json);
    }
    json_end(&json);
    json_microseconds(&json, "deferred_us", result->deferred.time_ns);
    json_object(&json, "rules");
    json_strings(&json, "forbid", result->forbidden, result->forbidden_count);
    if (result->most_modules)
        json_integer(&json, "max_modules", (int64_t)result->most_modules);
    json_end(&json);
    json_string(&json, "patch", result->patch);
    json_finish(&json, &result->notes);
}

#include "render/json/commands.h"
#include "render/json/uses.h"

#include "analysis/describe.h"
#include "render/json/bodies.h"
#include "render/json/fleet.h"

static void write_costs(struct json *json, const char *name, struct measures measures,
                        struct cost retained, enum owner owner)
{
    json_string(json, "name", name);
    json_microseconds(json, "self_us", measures.of[MEASURE_SELF]);
    json_microseconds(json, "total_us", measures.of[MEASURE_TOTAL]);
    json_microseconds(json, "retained_us", retained.time_ns);
    json_integer(json, "retained_modules", retained.modules);
    json_integer(json, "retained_memory_kb", retained.memory_kb);
    json_integer(json, "cpu_us", measures.of[MEASURE_CPU]);
    json_integer(json, "memory_kb", measures.of[MEASURE_MEMORY]);
    json_integer(json, "hits", measures.of[MEASURE_HITS]);
    json_string(json, "owner", owner_names[owner]);
}

static void write_package(struct json *json, const struct package_row *row)
{
    const struct package *package = row->package;
    write_costs(json, package->name, row->measures, package->retained, package->owner);
    json_integer(json, "module_count", package->self.modules);
}

static void write_parts(struct json *json, const struct package_row *row)
{
    json_array(json, "parts");
    for (size_t i = 0; i < row->part_count; i++) {
        json_object(json, NULL);
        write_package(json, &row->parts[i]);
        json_end(json);
    }
    json_end(json);
}

static void write_packages(struct json *json, const struct report_answer *answer)
{
    json_array(json, "packages");
    for (size_t i = 0; i < answer->package_count; i++) {
        json_object(json, NULL);
        write_package(json, &answer->packages[i]);
        write_parts(json, &answer->packages[i]);
        json_end(json);
    }
    json_end(json);
}

static void write_modules(struct json *json, const char *key, const struct module_row *rows,
                          size_t count)
{
    json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        const struct module_row *row = &rows[i];
        const struct module *module = row->module;
        const struct args *args = module->span ? module->span->args : NULL;
        json_object(json, NULL);
        write_costs(json, module->name, row->measures, module->retained, module->owner);
        json_string(json, "state", module_state_names[module->state]);
        json_integer(json, "runs", module->runs);
        json_per_process(json, "per_process", row->per_process);
        json_string(json, "retained_by", module->dominator ? module->dominator->name : NULL);
        json_arg(json, args, KEY_KIND);
        json_arg(json, args, KEY_ORIGIN);
        json_arg(json, args, KEY_BYTECODE);
        json_phases(json, module->phase_ns);
        json_microseconds(json, "queued_us", module->queued_ns);
        json_end(json);
    }
    json_end(json);
}

static void write_totals(struct json *json, struct import_totals totals)
{
    json_microseconds(json, "total_us", totals.total_ns);
    json_microseconds(json, "lock_us", totals.lock_ns);
    json_integer(json, "cpu_us", totals.cpu_us);
    json_integer(json, "memory_kb", totals.memory_kb);
    json_integer(json, "module_count", totals.modules);
}

static void write_threads(struct json *json, const struct report_answer *answer)
{
    json_array(json, "threads");
    for (size_t i = 0; i < answer->thread_count; i++) {
        const struct thread *thread = &answer->threads[i].thread;
        json_object(json, NULL);
        json_integer(json, "pid", thread->track->process->pid);
        json_integer(json, "tid", thread->track->id);
        json_string(json, "name", thread->track->name);
        json_boolean(json, "greenlet", track_is_greenlet(thread->track));
        json_integer(json, "interpreter", thread->interpreter);
        write_totals(json, thread->totals);
        json_end(json);
    }
    json_end(json);
}

static void write_processes(struct json *json, const struct report_answer *answer)
{
    static const enum key from_header[] = {KEY_PARENT_PID, KEY_ARGV, KEY_PYTHON, KEY_RECORDER};
    struct arena arena = {0};
    json_array(json, "processes");
    for (size_t i = 0; i < answer->process_count; i++) {
        const struct process_row *row = &answer->processes[i];
        const struct process *process = row->process;
        json_object(json, NULL);
        json_integer(json, "pid", process->pid);
        for (size_t j = 0; j < COUNT_OF(from_header); j++)
            json_arg(json, process->header, from_header[j]);
        json_string(json, "name", process->name);
        json_string(json, "command", words_command_line(&arena, process));
        json_arg(json, process->header, KEY_HOST_PID);
        json_arg(json, process->header, KEY_NAMESPACE_PID);
        json_labels(json, process);
        json_string(json, "role", row->role);
        const struct process_groups *groups = &answer->overview.analysis->profile.groups;
        const struct process_group *group =
            groups->count ? groups->of_process[process->index] : NULL;
        json_integer(json, "like_count", group ? (int64_t)group->count : 1);
        json_boolean(json, "median", !group || group->median == process);
        json_boolean(json, "forked", arg_flag(process->header, KEY_FORKED));
        json_integer(json, "preloaded_count",
                     (int64_t)arg_list(process->header, KEY_PRELOADED)->count);
        json_string(json, "trace", process->file);
        json_string(json, "end", process->end_reason);
        write_totals(json, row->totals);
        json_microseconds(json, "queued_us", process->queued_ns);
        json_end(json);
    }
    json_end(json);
    arena_free(&arena);
}

static void write_failures(struct json *json, const struct activity *activity)
{
    json_array(json, "failures");
    for (const struct failure *failure = activity->failures;
         failure < activity->failures + activity->failure_count; failure++) {
        json_object(json, NULL);
        json_string(json, "module", failure->import->name);
        json_string(json, "kind", failure_kind_names[failure->kind]);
        json_string(json, "caught_by", catcher_names[failure->catcher]);
        json_string(json, "error", failure->error);
        json_arg(json, failure->import->args, KEY_MESSAGE);
        json_arg(json, failure->import->args, KEY_MISSING);
        json_boolean(json, "circular", failure->circular);
        json_site(json, failure->import);
        json_integer(json, "count", failure->count);
        json_microseconds(json, "total_us", failure->total_ns);
        json_end(json);
    }
    json_end(json);
}

static void write_spans(struct json *json, const char *key, const struct span **spans, size_t count,
                        bool chains)
{
    json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_object(json, NULL);
        json_string(json, "name", spans[i]->name);
        json_string(json, "category", category_names[spans[i]->category]);
        json_microseconds(json, "total_us", span_duration(spans[i]));
        json_string(json, "during", spans[i]->module ? spans[i]->module->name : NULL);
        json_integer(json, "pid", spans[i]->track->process->pid);
        if (chains)
            json_chain(json, "chain", spans[i]);
        json_end(json);
    }
    json_end(json);
}

static void write_startup(struct json *json, const struct activity *activity)
{
    json_array(json, "startup");
    for (size_t i = 0; i < activity->startup_count; i++) {
        json_object(json, NULL);
        json_string(json, "name", activity->startup[i].span->name);
        json_string(json, "path", activity->startup[i].path);
        json_integer(json, "runs", activity->startup[i].runs);
        json_microseconds(json, "total_us", activity->startup[i].total_ns);
        json_end(json);
    }
    json_end(json);
}

static void write_lazy(struct json *json, const struct activity *activity)
{
    json_array(json, "lazy");
    for (size_t i = 0; i < activity->lazy_count; i++) {
        const struct span *import = activity->lazy[i].reification;
        json_object(json, NULL);
        json_string(json, "module", activity->lazy[i].declaration->name);
        json_site(json, activity->lazy[i].declaration);
        if (import) {
            json_object(json, "reified");
            json_site(json, import);
            json_microseconds(json, "at_us", import->start_ns - import->track->process->start_ns);
            json_microseconds(json, "total_us", span_duration(import));
            json_end(json);
        } else {
            json_null(json, "reified");
        }
        json_end(json);
    }
    json_end(json);
}

static void write_hits(struct json *json, const struct activity *activity)
{
    json_array(json, "repeated_hits");
    for (size_t i = 0; i < activity->hit_count && activity->hits[i]->hits > 1; i++) {
        json_object(json, NULL);
        json_string(json, "module", activity->hits[i]->target);
        json_site(json, activity->hits[i]->span);
        json_integer(json, "count", activity->hits[i]->hits);
        json_end(json);
    }
    json_end(json);
}

void json_report(struct json *json, const char *key, const struct report_answer *answer)
{
    const struct analysis *analysis = answer->overview.analysis;
    const struct profile *profile = &analysis->profile;
    const struct activity *activity = answer->activity;
    json_object(json, key);
    json_evidence(json, "evidence", &analysis->evidence);
    json_boolean(json, "from_log", answer->overview.is_log);
    json_integer(json, "thread_count", (int64_t)answer->overview.threads.threads);
    json_microseconds(json, "total_us", profile->total_ns);
    json_integer(json, "module_count", profile->loaded_count);
    json_integer(json, "cpu_us", profile->cpu_us);
    json_integer(json, "memory_kb", profile->memory_kb);
    json_integer(json, "hits", profile->hits);
    json_string(json, "basis", profile->basis);
    json_string(json, "whose", answer->whose);
    json_object(json, "phases_us");
    for (size_t i = 0; i < answer->phase_count; i++)
        json_microseconds(json, phase_names[answer->phases[i].phase], answer->phases[i].time_ns);
    json_end(json);
    json_microseconds(json, "queued_us", profile->queued_ns);
    write_processes(json, answer);
    json_fleet(json, answer);
    write_threads(json, answer);
    write_packages(json, answer);
    write_modules(json, "modules", answer->modules, answer->module_count);
    write_modules(json, "other_modules", answer->modules + answer->module_count,
                  answer->other_module_count);
    json_bodies(json, &answer->lines);
    json_savings(json, "suggestions", answer->suggestions.items, answer->suggestions.count);
    json_never_used(json, answer->never_used);
    write_failures(json, activity);
    write_spans(json, "in_progress", activity->in_progress, activity->in_progress_count, true);
    write_startup(json, activity);
    write_spans(json, "pauses", activity->pauses, activity->pause_count, false);
    json_effects(json, "effects", activity->effects, activity->effect_count);
    write_lazy(json, activity);
    write_hits(json, activity);
    json_finish(json, &analysis->notes);
}

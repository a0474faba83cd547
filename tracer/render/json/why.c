#include "render/json/commands.h"

#include "render/json/bodies.h"

static void json_importers(struct json *json, const struct why_answer *answer)
{
    json_array(json, "importers");
    for (size_t i = 0; i < answer->importer_count; i++) {
        const struct edge *edge = &answer->importers[i];
        const char *running = edge->from->module ? edge->from->module->name : NULL;
        const struct args *site = edge->statement ? edge->span->args : NULL;
        json_object(json, NULL);
        json_string(json, "importer", arg_text_or(site, KEY_IMPORTER, running));
        json_arg(json, site, KEY_FILE);
        json_arg(json, site, KEY_LINE);
        json_arg(json, site, KEY_FUNCTION);
        json_string(json, "during", running);
        json_string(json, "kind", edge_kind_names[edge->kind]);
        json_boolean(json, "inside", i >= answer->outside_count);
        json_end(json);
    }
    json_end(json);
}

static void json_search(struct json *json, const struct why_answer *answer)
{
    json_array(json, "search");
    for (size_t i = 0; i < answer->finder_count; i++) {
        const struct span *finder = answer->finders[i];
        json_object(json, NULL);
        json_string(json, "finder", finder->name);
        json_arg(json, finder->args, KEY_ROLE);
        json_arg(json, finder->args, KEY_ENTRY);
        json_boolean(json, "found", arg_flag(finder->args, KEY_FOUND));
        json_microseconds(json, "total_us", span_duration(finder));
        json_end(json);
    }
    json_end(json);
}

static void json_implicit_imports(struct json *json, const struct why_answer *answer)
{
    json_array(json, "implicit_imports");
    for (size_t i = 0; i < answer->implicit_count; i++) {
        const struct span *import = answer->implicit[i], *miss = import_relative_miss(import);
        json_object(json, NULL);
        json_string(json, "module", import->name);
        json_arg(json, import->args, KEY_WRITTEN);
        json_arg(json, import->args, KEY_FILE);
        json_arg(json, import->args, KEY_LINE);
        json_arg(json, import->args, KEY_RELATIVE);
        json_microseconds(json, "missed_us", miss ? span_duration(miss) : 0);
        json_end(json);
    }
    json_end(json);
    json_microseconds(json, "process_missed_us", answer->process_misses.time_ns);
}

void json_why(struct json *json, const char *key, const struct why_answer *answer)
{
    const struct module *module = answer->module;
    const struct saving none = {0}, *cuts = answer->cuts.items;
    const struct saving *cut = answer->cuts.count > 0 ? &cuts[0] : &none;
    size_t other_count = answer->cuts.count - (cut != &none);
    json_object(json, key);
    json_evidence(json, "evidence", &answer->overview.analysis->evidence);
    json_string(json, "module", module->name);
    json_string(json, "state", module_state_names[module->state]);
    json_arg(json, module->span ? module->span->args : NULL, KEY_ORIGIN);
    json_microseconds(json, "self_us", module->self_ns);
    json_microseconds(json, "total_us", module->total_ns);
    json_microseconds(json, "retained_us", module->retained.time_ns);
    json_microseconds(json, "with_submodules_us", answer->with_submodules.time_ns);
    json_chain(json, "chain", module->span);
    json_importers(json, answer);
    json_statements(json, "cut", cut->statements, cut->statement_count);
    json_microseconds(json, "saved_us", cut->saved.time_ns);
    json_savings(json, "other_cuts", cut + 1, other_count);
    json_bodies(json, &answer->lines);
    json_search(json, answer);
    if (answer->implicit_count)
        json_implicit_imports(json, answer);
    json_finish(json, &answer->overview.analysis->notes);
}

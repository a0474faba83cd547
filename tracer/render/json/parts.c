#include "render/json/parts.h"

#include <stdlib.h>

#include "analysis/callers.h"
#include "analysis/describe.h"

void json_arg(struct json *json, const struct args *args, enum key key)
{
    const struct arg *arg = arg_find(args, key);
    if (!arg)
        json_null(json, key_names[key]);
    else if (arg->type == ARG_TEXT)
        json_string(json, key_names[key], arg->text);
    else if (arg->type == ARG_NUMBER)
        json_number(json, key_names[key], arg->number);
    else if (arg->type == ARG_FLAG)
        json_boolean(json, key_names[key], arg->flag);
    else
        json_strings(json, key_names[key], arg->list->items, arg->list->count);
}

void json_phases(struct json *json, const int64_t *phase_ns)
{
    json_object(json, "phases_us");
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (phase_ns[phase])
            json_microseconds(json, phase_names[phase], phase_ns[phase]);
    json_end(json);
}

void json_site(struct json *json, const struct span *import)
{
    struct import_site site = site_of_import(import);
    json_string(json, "importer", site.importer);
    json_string(json, "file", site.file);
    if (site.line)
        json_integer(json, "line", site.line);
    else
        json_null(json, "line");
}

static void json_asker(struct json *json, const struct span *span)
{
    struct caller caller = asker_of(span).caller;
    if (!caller.file)
        return;
    json_object(json, "asked_by");
    json_string(json, "module", caller.module);
    json_string(json, "file", caller.file);
    json_integer(json, "line", caller.line);
    json_end(json);
}

void json_chain(struct json *json, const char *key, const struct span *span)
{
    struct arena arena = {0};
    size_t count;
    struct link *links = chain_to(span, &count);
    json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_object(json, NULL);
        json_string(json, "module", (links[i].module ? links[i].module : links[i].import)->name);
        json_site(json, links[i].import ? links[i].import : links[i].module);
        json_string(json, "place", place_of_link(&arena, &links[i]));
        json_string(json, "source", words_link(&arena, &links[i]));
        const char *attempts = words_attempts(&arena, links[i].import);
        if (attempts)
            json_string(json, "attempts", attempts);
        json_asker(json, links[i].import ? links[i].import : links[i].module);
        json_end(json);
    }
    json_end(json);
    free(links);
    arena_free(&arena);
}

void json_finish(struct json *json, const struct notes *notes)
{
    json_strings(json, "notes", notes->items, notes->count);
    json_end(json);
}

void json_effects(struct json *json, const char *key, const struct span *const *effects,
                  size_t count)
{
    struct arena arena = {0};
    json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        const struct span *effect = effects[i];
        json_object(json, NULL);
        json_arg(json, effect->args, KEY_KIND);
        json_string(json, "event", effect->name);
        json_arg(json, effect->args, KEY_TARGET);
        json_string(json, "text", words_effect(&arena, effect));
        json_string(json, "module", effect->module ? effect->module->name : NULL);
        json_arg(json, effect->args, KEY_FILE);
        json_arg(json, effect->args, KEY_LINE);
        json_integer(json, "pid", effect->track->process->pid);
        json_end(json);
    }
    json_end(json);
    arena_free(&arena);
}

void json_statement(struct json *json, const struct statement *statement)
{
    struct arena arena = {0};
    json_site(json, statement->span);
    json_arg(json, statement->span->args, KEY_FUNCTION);
    json_string(json, "module", statement->target);
    json_string(json, "source", words_import(&arena, statement->span));
    json_string(json, "owner", owner_names[statement->owner]);
    arena_free(&arena);
}

void json_statements(struct json *json, const char *key, const struct statement *const *statements,
                     size_t count)
{
    json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_object(json, NULL);
        json_statement(json, statements[i]);
        json_end(json);
    }
    json_end(json);
}

void json_judgement(struct json *json, const struct judgement *judgement)
{
    json_string(json, "verdict", judgement->reason ? verdict_names[judgement->verdict] : NULL);
    json_string(json, "reason", judgement->reason);
    json_boolean(json, "needs_others", judgement->needs_others);
    if (!judgement->file) {
        json_null(json, "use");
        return;
    }
    json_object(json, "use");
    json_string(json, "file", judgement->file);
    json_integer(json, "line", judgement->line);
    json_end(json);
}

void json_saving_figures(struct json *json, const struct saving *saving)
{
    json_microseconds(json, "saved_us", saving->saved.time_ns);
    json_microseconds(json, "self_us", saving->self_ns);
    json_integer(json, "saved_modules", saving->saved.modules);
    json_integer(json, "saved_memory_kb", saving->saved.memory_kb);
    json_microseconds(json, "cumulative_us", saving->cumulative_ns);
    json_judgement(json, &saving->judgement);
    json_array(json, "modules");
    for (size_t i = 0; i < saving->module_count; i++)
        json_string(json, NULL, saving->modules[i]->name);
    json_end(json);
    json_effects(json, "effects", saving->effects, saving->effect_count);
}

void json_saving(struct json *json, const struct saving *saving)
{
    json_saving_figures(json, saving);
    json_boolean(json, "own", saving->own);
    json_statements(json, "statements", saving->statements, saving->statement_count);
}

void json_savings(struct json *json, const char *key, const struct saving *items, size_t count)
{
    json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_object(json, NULL);
        json_saving(json, &items[i]);
        json_end(json);
    }
    json_end(json);
}

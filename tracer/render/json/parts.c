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
    size_t count;
    struct link *links = chain_to(span, &count);
    json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_object(json, NULL);
        json_string(json, "module", (links[i].module ? links[i].module : links[i].import)->name);
        json_site(json, links[i].import ? links[i].import : links[i].module);
        json_asker(json, links[i].import ? links[i].import : links[i].module);
        json_end(json);
    }
    json_end(json);
    free(links);
}

void json_finish(struct json *json, const struct notes *notes)
{
    json_strings(json, "notes", notes->items, notes->count);
    json_end(json);
}

void json_effects(struct json *json, const char *key, const struct span *const *effects,
                  size_t count)
{
    json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        const struct span *effect = effects[i];
        json_object(json, NULL);
        json_arg(json, effect->args, KEY_KIND);
        json_string(json, "event", effect->name);
        json_arg(json, effect->args, KEY_TARGET);
        json_string(json, "module", effect->module ? effect->module->name : NULL);
        json_arg(json, effect->args, KEY_FILE);
        json_arg(json, effect->args, KEY_LINE);
        json_integer(json, "pid", effect->track->process->pid);
        json_end(json);
    }
    json_end(json);
}

void json_statements(struct json *json, const char *key, const struct statement *const *statements,
                     size_t count)
{
    struct arena arena = {0};
    json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_object(json, NULL);
        json_site(json, statements[i]->span);
        json_arg(json, statements[i]->span->args, KEY_FUNCTION);
        json_string(json, "module", statements[i]->target);
        json_string(json, "source", words_import(&arena, statements[i]->span));
        json_string(json, "owner", owner_names[statements[i]->owner]);
        json_end(json);
    }
    json_end(json);
    arena_free(&arena);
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

void json_saving(struct json *json, const struct saving *saving)
{
    json_microseconds(json, "saved_us", saving->saved.time_ns);
    json_integer(json, "saved_memory_kb", saving->saved.memory_kb);
    json_microseconds(json, "cumulative_us", saving->cumulative_ns);
    json_judgement(json, &saving->judgement);
    json_statements(json, "statements", saving->statements, saving->statement_count);
    json_array(json, "modules");
    for (size_t i = 0; i < saving->module_count; i++)
        json_string(json, NULL, saving->modules[i]->name);
    json_end(json);
    json_effects(json, "effects", saving->effects, saving->effect_count);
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

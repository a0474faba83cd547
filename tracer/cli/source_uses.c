#include "cli/source_uses.h"

#include <string.h>

#include "base/paths.h"

const char *source_path(struct arena *arena, const struct process *process, const char *file)
{
    return path_from(arena, arg_text_or(process->header, KEY_CWD, "."), file);
}

void source_add_importers(struct arena *arena, cJSON *object, const struct statement *statement)
{
    cJSON *through = cJSON_AddArrayToObject(object, "through");
    for (const struct span *span = statement->span->parent; span; span = span->parent) {
        const char *file = arg_text(span->args, KEY_FILE);
        if (span->category != CATEGORY_IMPORT || !file || file[0] == '<')
            continue;
        cJSON *site = cJSON_CreateObject();
        cJSON_AddStringToObject(site, "file", source_path(arena, span->track->process, file));
        cJSON_AddNumberToObject(site, "line", (double)arg_number(span->args, KEY_LINE));
        cJSON_AddItemToArray(through, site);
    }
}

cJSON *source_settings(const struct process *process)
{
    const struct args *header = process->header;
    cJSON *settings = cJSON_CreateObject();
    cJSON_AddStringToObject(settings, "python", arg_text_or(header, KEY_PYTHON, ""));
    cJSON_AddStringToObject(settings, "root", arg_text_or(header, KEY_CWD, "."));
    /* The number is rounded to a second. */
    if (arg_number(header, KEY_START_TIME))
        cJSON_AddNumberToObject(settings, "traced_at",
                                (double)arg_number(header, KEY_START_TIME) + 0.5);
    return settings;
}

static cJSON *request_for(struct arena *arena, const struct source_request *wanted)
{
    const struct statement *const *statements = wanted->statements;
    cJSON *request = source_settings(statements[0]->span->track->process);
    cJSON_AddStringToObject(request, "request", "uses");
    cJSON *scripts = cJSON_AddArrayToObject(request, "scripts");
    cJSON *list = cJSON_AddArrayToObject(request, "statements");
    for (size_t i = 0; i < wanted->statement_count; i++) {
        const struct span *span = statements[i]->span;
        const char *file = source_path(arena, span->track->process, statements[i]->file);
        if (arg_is(span->args, KEY_IMPORTER, "__main__"))
            cJSON_AddItemToArray(scripts, cJSON_CreateString(file));
        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(item, "file", file);
        cJSON_AddNumberToObject(item, "line", (double)statements[i]->line);
        cJSON_AddStringToObject(item, "module", statements[i]->target);
        source_add_importers(arena, item, statements[i]);
        cJSON_AddItemToArray(list, item);
    }
    cJSON *bodies = cJSON_AddArrayToObject(request, "bodies");
    for (size_t i = 0; i < wanted->module_count; i++) {
        const struct module *module = wanted->modules[i];
        cJSON_AddItemToArray(bodies,
                             cJSON_CreateString(source_path(arena, module->span->track->process,
                                                            uses_file_of(module))));
    }
    return request;
}

static enum source_use use_named(const char *name)
{
    return strcmp(name, "module") == 0                                  ? SOURCE_USE_AT_IMPORT
           : strcmp(name, "typing") == 0                                ? SOURCE_USE_TYPING
           : strcmp(name, "unused") == 0                                ? SOURCE_USE_NONE
           : TEXT_IS_ONE_OF(name, "function", "exported", "annotation") ? SOURCE_USE_LATER
                                                                        : SOURCE_USE_UNCLEAR;
}

static int line_of(const cJSON *object)
{
    const cJSON *line = cJSON_GetObjectItem(object, "line");
    return cJSON_IsNumber(line) ? line->valueint : 0;
}

static void add_effects(const struct analysis *analysis, const struct source_request *wanted,
                        const cJSON *reply)
{
    const cJSON *body = cJSON_GetArrayItem(cJSON_GetObjectItem(reply, "bodies"), 0);
    for (size_t i = 0; body && i < wanted->module_count; i++, body = body->next)
        for (const cJSON *effect = body->child; effect; effect = effect->next)
            uses_add_effect(analysis, wanted->modules[i], source_text(effect, "target", ""),
                            line_of(effect),
                            strcmp(source_text(effect, "kind", ""), "decorator") == 0);
}

void source_uses_read(const struct analysis *analysis, const struct source_request *wanted)
{
    struct arena arena = {0};
    const char *why = "the parser gave no answer";
    cJSON *request = request_for(&arena, wanted);
    cJSON *reply = source_call(&arena, NULL, request, &why);
    const cJSON *answer = cJSON_GetArrayItem(cJSON_GetObjectItem(reply, "statements"), 0);
    for (size_t i = 0; i < wanted->statement_count; i++, answer = answer ? answer->next : NULL)
        uses_add_source(
            analysis, wanted->statements[i],
            (struct source_reading){use_named(source_text(answer, "use", "")),
                                    source_text(answer, "reason", why), line_of(answer),
                                    cJSON_IsTrue(cJSON_GetObjectItem(answer, "may_harm")),
                                    source_text(answer, "caught", NULL)});
    add_effects(analysis, wanted, reply);
    cJSON_Delete(request);
    cJSON_Delete(reply);
    arena_free(&arena);
}

static const char *copy_of(struct arena *arena, const cJSON *object, const char *key)
{
    return arena_printf(arena, "%s", source_text(object, key, ""));
}

static void read_holders(struct remaining_readings *readings, struct arena *arena)
{
    struct source_request wanted = {0};
    for (size_t i = 0; i < readings->holder_count; i++)
        ARENA_APPEND(arena, wanted.statements, wanted.statement_count,
                     readings->holders[i].statement);
    const char *why;
    cJSON *request = request_for(arena, &wanted), *reply = source_call(arena, NULL, request, &why);
    const cJSON *answer = cJSON_GetArrayItem(cJSON_GetObjectItem(reply, "statements"), 0);
    for (size_t i = 0; answer && i < readings->holder_count; i++, answer = answer->next)
        readings->holders[i] = (struct holder_reading){
            wanted.statements[i], copy_of(arena, answer, "use"), copy_of(arena, answer, "kind"),
            copy_of(arena, answer, "reason")};
    cJSON_Delete(request);
    cJSON_Delete(reply);
}

static void add_file(struct arena *arena, cJSON *files, const struct span *span, const char *file)
{
    cJSON_AddItemToArray(
        files, cJSON_CreateString(file ? source_path(arena, span->track->process, file) : ""));
}

static void read_commands(struct remaining_readings *readings, struct arena *arena)
{
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "request", "commands");
    cJSON *files = cJSON_AddArrayToObject(request, "files");
    for (size_t i = 0; i < readings->file_count; i++)
        add_file(arena, files, readings->files[i].span, readings->files[i].file);
    const char *why;
    cJSON *reply = source_call(arena, NULL, request, &why);
    const cJSON *answer = cJSON_GetArrayItem(cJSON_GetObjectItem(reply, "files"), 0);
    for (size_t i = 0; answer && i < readings->file_count; i++, answer = answer->next) {
        const char *framework = copy_of(arena, answer, "framework");
        readings->files[i].framework = *framework ? framework : NULL;
        readings->files[i].has_subcommands =
            cJSON_IsTrue(cJSON_GetObjectItem(answer, "has_subcommands"));
    }
    cJSON_Delete(request);
    cJSON_Delete(reply);
}

void source_remaining_read(struct remaining_readings *readings, struct arena *arena)
{
    if (readings->holder_count)
        read_holders(readings, arena);
    /* It takes a registry and two commands. */
    if (readings->file_count > 2)
        read_commands(readings, arena);
}

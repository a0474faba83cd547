#include "cli/source_uses.h"

#include <string.h>

#include "base/paths.h"
#include "cli/source_call.h"

static const char *absolute(struct arena *arena, const struct process *process, const char *file)
{
    return path_from(arena, arg_text_or(process->header, KEY_CWD, "."), file);
}

static cJSON *request_for(struct arena *arena, const struct statement *const *statements,
                          size_t count)
{
    const struct args *header = statements[0]->span->track->process->header;
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "request", "uses");
    cJSON_AddStringToObject(request, "python", arg_text_or(header, KEY_PYTHON, ""));
    /* The number is rounded to a second. */
    if (arg_number(header, KEY_START_TIME))
        cJSON_AddNumberToObject(request, "traced_at",
                                (double)arg_number(header, KEY_START_TIME) + 0.5);
    cJSON *scripts = cJSON_AddArrayToObject(request, "scripts");
    cJSON *list = cJSON_AddArrayToObject(request, "statements");
    for (size_t i = 0; i < count; i++) {
        const struct span *span = statements[i]->span;
        const char *file = absolute(arena, span->track->process, statements[i]->file);
        if (arg_is(span->args, KEY_IMPORTER, "__main__"))
            cJSON_AddItemToArray(scripts, cJSON_CreateString(file));
        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(item, "file", file);
        cJSON_AddNumberToObject(item, "line", (double)statements[i]->line);
        cJSON_AddStringToObject(item, "module", statements[i]->target);
        cJSON_AddItemToArray(list, item);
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

void source_uses_read(const struct analysis *analysis, const struct statement *const *statements,
                      size_t count)
{
    struct arena arena = {0};
    const char *why = "the parser gave no answer";
    cJSON *request = request_for(&arena, statements, count);
    cJSON *reply = source_call(&arena, NULL, request, &why);
    const cJSON *answer = cJSON_GetArrayItem(cJSON_GetObjectItem(reply, "statements"), 0);
    for (size_t i = 0; i < count; i++, answer = answer ? answer->next : NULL) {
        const cJSON *line = cJSON_GetObjectItem(answer, "line");
        uses_add_source(analysis, statements[i],
                        (struct source_reading){use_named(source_text(answer, "use", "")),
                                                source_text(answer, "reason", why),
                                                cJSON_IsNumber(line) ? line->valueint : 0});
    }
    cJSON_Delete(request);
    cJSON_Delete(reply);
    arena_free(&arena);
}

#include "cli/source_advice.h"

#include "cli/source_call.h"

enum {
    MOST_FINDINGS_EDITED = 50
};

/* Outermost first, where the finding has the innermost. */
static void add_reversed(cJSON *object, const char *key, const char **texts, size_t count)
{
    cJSON *list = cJSON_AddArrayToObject(object, key);
    while (count-- > 0)
        cJSON_AddItemToArray(list, cJSON_CreateString(texts[count]));
}

static cJSON *fix_of(const struct source_change *change)
{
    cJSON *fix = cJSON_CreateObject();
    const char *const texts[][2] = {{"action", change->action}, {"file", change->file},
                                    {"module", change->module}, {"from", change->from},
                                    {"to", change->to},         {"package", change->package}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i][1])
            cJSON_AddStringToObject(fix, texts[i][0], texts[i][1]);
    cJSON_AddNumberToObject(fix, "line", (double)change->line);
    cJSON_AddNumberToObject(fix, "depth", (double)change->depth);
    add_reversed(fix, "running", change->running, change->running_count);
    add_reversed(fix, "folders", change->folders, change->folder_count);
    return fix;
}

static cJSON *question_of(const struct finding *finding)
{
    cJSON *question = cJSON_CreateObject();
    const struct process *process = finding->span->track->process;
    cJSON_AddStringToObject(question, "root", arg_text_or(process->header, KEY_CWD, "/"));
    cJSON_AddBoolToObject(question, "for_patch", !finding->unpatched);
    cJSON *fixes = cJSON_AddArrayToObject(question, "fixes");
    for (size_t i = 0; i < finding->change_count; i++)
        cJSON_AddItemToArray(fixes, fix_of(&finding->changes[i]));
    return question;
}

static void read_answer(struct findings *findings, struct finding *finding, const cJSON *answer,
                        const char *why)
{
    const char *patch = source_text(answer, "diff", NULL), *left_out;
    if (!patch) {
        finding_refuse_edit(findings, finding, source_text(answer, "reason", why));
        return;
    }
    finding_set_patch(findings, finding, source_text(answer, "summary", ""), patch);
    if ((left_out = source_text(answer, "left_out", NULL)))
        finding->unpatched = arena_printf(&findings->arena, "%s", left_out);
    const cJSON *edit, *edits = cJSON_GetObjectItem(answer, "statements");
    cJSON_ArrayForEach(edit, edits)
        finding_add_edit(findings, finding, source_text(edit, "file", ""),
                         (int64_t)cJSON_GetNumberValue(cJSON_GetObjectItem(edit, "line")),
                         source_text(edit, "text", ""));
    finding->shows_patch =
        !finding->edits.count || !cJSON_IsTrue(cJSON_GetObjectItem(answer, "only_respells"));
}

cJSON *source_advice_edit(const char *root, const struct source_change *changes, size_t count)
{
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "request", "advice");
    cJSON *question = cJSON_AddObjectToObject(request, "trial");
    cJSON_AddStringToObject(question, "root", root);
    cJSON *fixes = cJSON_AddArrayToObject(question, "fixes");
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(fixes, fix_of(&changes[i]));
    struct arena arena = {0};
    cJSON *reply = source_call(&arena, NULL, request, &(const char *){NULL});
    arena_free(&arena);
    cJSON_Delete(request);
    return reply;
}

void source_advice_add(struct findings *findings, const char *patch_root)
{
    struct finding *asking[MOST_FINDINGS_EDITED];
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++) {
        struct finding *finding = findings->items[i];
        if (!finding->change_count || finding->severity == SEVERITY_BENIGN)
            continue;
        if (count < COUNT_OF(asking))
            asking[count++] = finding;
        else
            finding_refuse_edit(findings, finding, "too many findings come before it");
    }
    if (!count)
        return;
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "request", "advice");
    cJSON_AddStringToObject(request, "patch_root", patch_root ? patch_root : "");
    cJSON *questions = cJSON_AddArrayToObject(request, "findings");
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(questions, question_of(asking[i]));
    const char *why = "the parser gave no answer";
    cJSON *reply = source_call(&findings->arena, NULL, request, &why);
    for (size_t i = 0; i < count; i++)
        read_answer(findings, asking[i],
                    cJSON_GetArrayItem(cJSON_GetObjectItem(reply, "findings"), (int)i), why);
    findings->patch = arena_printf(&findings->arena, "%s", source_text(reply, "diff", ""));
    cJSON_Delete(request);
    cJSON_Delete(reply);
}

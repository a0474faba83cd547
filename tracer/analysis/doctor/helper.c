#include "analysis/doctor/helper.h"

cJSON *helper_request(const char *name)
{
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "request", name);
    return request;
}

cJSON *helper_ask(struct doctor *doctor, cJSON *request)
{
    const char *why = "";
    cJSON *reply = doctor->file_system->ask(doctor->file_system, request, &why);
    if (!reply && !doctor->helper_failed)
        notes_add(&doctor->findings->notes,
                  "Source and package metadata were not read, so a cause may be missed: %s.", why);
    doctor->helper_failed |= !reply;
    cJSON_Delete(request);
    return reply;
}

const char *reply_text(struct doctor *doctor, const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text ? FORMAT(doctor, "%s", text) : NULL;
}

int64_t reply_number(const cJSON *object, const char *key)
{
    const cJSON *number = cJSON_GetObjectItem(object, key);
    return cJSON_IsNumber(number) ? (int64_t)number->valuedouble : 0;
}

bool reply_flag(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(cJSON_GetObjectItem(object, key));
}

const struct string_list *reply_texts(struct doctor *doctor, const cJSON *object, const char *key)
{
    const cJSON *item, *items = cJSON_GetObjectItem(object, key);
    struct string_list *list = arena_array(
        doctor->arena, 1, sizeof *list + (size_t)cJSON_GetArraySize(items) * sizeof *list->items);
    cJSON_ArrayForEach(item, items) list->items[list->count++] =
        FORMAT(doctor, "%s", item->valuestring);
    return list;
}

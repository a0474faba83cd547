/* Questions for _source, which has Python's own parsers. The first starts a Python. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_HELPER_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_HELPER_H

#include <cjson/cJSON.h>

#include "analysis/doctor/doctor.h"

cJSON *helper_request(const char *name);

/* Deletes the request, and gives a reply for the caller to delete. After a failure, which becomes
 * a note, it gives NULL. */
cJSON *helper_ask(struct doctor *doctor, cJSON *request);

/* A member of a reply. A text is copied, and is NULL if it is absent; a number is then 0. */
const char *reply_text(struct doctor *doctor, const cJSON *object, const char *key);
int64_t reply_number(const cJSON *object, const char *key);
bool reply_flag(const cJSON *object, const char *key);

/* A list of texts, which is empty if it is absent. */
const struct string_list *reply_texts(struct doctor *doctor, const cJSON *object, const char *key);

#endif

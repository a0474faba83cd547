/* The account of what the traces support, with which every document and the page's data start. */
#ifndef IMPORTTRACE_RENDER_JSON_EVIDENCE_H
#define IMPORTTRACE_RENDER_JSON_EVIDENCE_H

#include "analysis/evidence/evidence.h"
#include "base/json.h"

/* {complete, alerts, processes, conditions} */
void json_evidence(struct json *json, const char *key, const struct evidence *evidence);

/* [{kind, incomplete, headline, detail, pid, count}] */
void json_alerts(struct json *json, const char *key, const struct alerts *alerts);

#endif

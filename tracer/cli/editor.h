/* Has the source editor make the edits that the model calls for. `fix` goes on to try them, and the
 * plan of `savings` stops here, so the two cannot disagree about anything that source shows. */
#ifndef IMPORTTRACE_CLI_EDITOR_H
#define IMPORTTRACE_CLI_EDITOR_H

#include <cjson/cJSON.h>

#include "analysis/deferral/plan.h"

struct editor {
    struct deferral *deferral;
    const char *python;       /* as for source_call */
    const cJSON *settings;    /* the keys that every request has: see _source/edit.py */
    void (*after_call)(void); /* or NULL */
    const char *error;        /* why the editor gave no answer, or NULL */
};

/* Chooses among the edits that the editor can make, and gives the reply of editor_patch for them.
 * NULL if none is worth making, or on an error. */
cJSON *editor_choose(struct editor *editor);

/* The first name of each statement that has a chosen one. */
struct name **editor_statements(const struct editor *editor, size_t *count);

/* The editor's reply for the chosen names of these statements, or NULL on an error. Each of its
 * `targets` gains `file`, `line` and `module` as they were asked for, and the `statement`'s index.
 * The caller deletes it. */
cJSON *editor_patch(struct editor *editor, struct name *const *statements, size_t count);

/* Tells the editor where the process found its libraries. */
void editor_add_path(cJSON *settings, struct deferral *deferral, const struct process *process);

/* For the plan of `savings`. It reads the files that the trace names, and runs none of them. */
plan_editor editor_for_plan;

#endif

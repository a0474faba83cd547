/* What a forked child keeps of its parent's trace, and what the parent records of its children.
 * All but forks_note need the trace's lock, or a child that has only just been forked. */
#ifndef IMPORTTRACE_HOOK_FORKS_H
#define IMPORTTRACE_HOOK_FORKS_H

#include "trace/write/writer.h"

/* In the child: takes the file away from the parent's writer, and keeps it in reserve. */
void forks_inherit(struct writer *parents);

/* The file of the nearest ancestor that has one, or NULL. */
struct trace_file *forks_inherited_file(void);
const char *forks_parent_identity(void);

/* Tells that ancestor that this process has imports which it cannot record. */
void forks_report_lost(void);
void forks_forget_parent(void);

/* In the parent, after every fork. One by C code is unnamed: its handler knows no pid, and may not
 * lock the trace. */
void forks_note(bool is_unnamed);

void forks_write(struct writer *writer, pid_t child);

/* For the end of the trace: the forks beyond the quota that still run, and a count of the rest. */
void forks_write_unlisted(struct writer *writer);

/* Writes the unnamed forks and the lost children that have not been written. */
void forks_write_news(struct writer *writer);

#endif

/* Keeps a server that starts a process for each request from growing its trace for ever. The first
 * few children of each kind are listed, and later ones only where an answer depends on them.
 * All but quota_sibling_listed need the trace's lock. */
#ifndef IMPORTTRACE_HOOK_CHILDREN_QUOTA_H
#define IMPORTTRACE_HOOK_CHILDREN_QUOTA_H

#include "trace/write/launch/start.h"

/* For each new file: at a start, and in a forked child. */
void quota_restart(void);

/* Each tells whether to list the event now. A pid of 0 is one that is not known. */
bool quota_lists_fork(pid_t child);
bool quota_lists_python(const struct python_start *start, const char *reason, pid_t child);
bool quota_lists_signal(pid_t target, const char *destination);

/* For the end of the trace: takes a fork that was not listed and still runs, or gives 0. */
pid_t quota_next_running_fork(void);
/* Then, how many others there were. */
uint64_t quota_take_unlisted_forks(void);

/* Before a fork: makes the table that the children share. */
void quota_prepare_fork(void);

/* Counts a process that comes to this import. Tells whether so many others have that a fork need
 * not make a file for it, if it is a hit. */
bool quota_sibling_listed(uint64_t fingerprint);

#endif

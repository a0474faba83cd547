/* The process's one trace: its file, its lock, and what happens to it at a fork, exec or exit. */
#ifndef IMPORTTRACE_HOOK_RECORDER_H
#define IMPORTTRACE_HOOK_RECORDER_H

#include "hook/settings.h"
#include "trace/write/writer.h"

/* Gives NULL, or why the file could not be made. */
const char *recorder_start(const struct settings *settings, enum claim claim);

/* Gives false if there was nothing to stop. */
bool recorder_stop(void);

/* Started and not yet stopped, even if the file has since failed or reached its limit. */
bool recorder_is_started(void);

/* Whether events are wanted. Hooks do nothing else while this is false. */
bool recorder_is_on(void);

/* A forked child has none until it has something to write. */
bool recorder_has_file(void);

const struct settings *recorder_settings(void);
const char *recorder_path(void);

/* Changes with each new file: at every start, and in a forked child. */
unsigned recorder_generation(void);
uint64_t recorder_generation_start_ns(void);

/* Locks the trace, or gives NULL if nothing can be written. Until recorder_release, the caller may
 * peek at objects but must not allocate any that the collector tracks. errno is kept. */
struct writer *recorder_acquire(void);
void recorder_release(void);

/* The status that the end of the trace will give. */
void recorder_set_status(int status);

/* Ends the file in a way that can be taken back, for an exit or exec that is about to happen. */
void recorder_seal(const char *reason);

/* The same for an exec of `target`, which may be NULL. */
void recorder_seal_for_exec(const char *target, bool runs_python);

/* Around a fork whose caller will record it, with the child's pid. */
void recorder_expect_fork(bool expected);

/* Makes sure of a descriptor to write to, while the process still has the right to open one. */
void recorder_secure_file(void);

/* Turns tracing off with a warning. */
void recorder_fail(const char *cause);

#endif

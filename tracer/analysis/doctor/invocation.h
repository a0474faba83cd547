/* A process's command line, taken apart so that a fix can give it back with a change. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_INVOCATION_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_INVOCATION_H

#include "analysis/doctor/doctor.h"

/* Everything but `module` is quoted for a shell. The last three are "" or start with a space. */
struct invocation {
    const struct process *process;
    const char *module;  /* of -m, or NULL */
    bool isolated;       /* -E or -I: PYTHONPATH is ignored */
    const char *prefix;  /* variables and such, ending in a space, or "" */
    const char *python;  /* the interpreter as it was typed */
    const char *options; /* the interpreter's own, less importtrace's */
    const char *program; /* the script, -m or -c; NULL if the trace does not say */
    const char *arguments;
};

/* A multiprocessing worker has that of the process that started it. */
struct invocation invocation_of(struct doctor *doctor, const struct process *process);

/* A path as the shell that started the process should spell it. */
const char *invocation_path(struct doctor *doctor, const struct invocation *invocation,
                            const char *path);

/* Puts a folder, and perhaps a second, on PYTHONPATH before those that the process had. */
void invocation_add_path(struct doctor *doctor, struct invocation *invocation, const char *folder,
                         const char *second);

/* Runs `module` with -m, finding it in `root`. `extra` is a folder to keep on sys.path, or NULL. */
void invocation_as_module(struct doctor *doctor, struct invocation *invocation, const char *root,
                          const char *module, const char *extra);

/* The command that renames a file, in the shell that started the span's process. */
const char *invocation_rename(struct doctor *doctor, const struct span *span, const char *from,
                              const char *to);

/* NULL if it cannot be given as one line. */
const char *invocation_command(struct doctor *doctor, const struct invocation *invocation);

/* The command that started the span's process, with another name after -m. */
const char *invocation_with_module(struct doctor *doctor, const struct span *span,
                                   const char *module);

#endif

/* A process's command line, taken apart so that a fix can give it back with a change. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_LAUNCH_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_LAUNCH_H

#include "analysis/doctor/doctor.h"

/* Everything but `module` is quoted for a shell. The last three are "" or start with a space. */
struct launch {
    const struct process *process;
    const char *module;  /* of -m, or NULL */
    bool isolated;       /* -E or -I: PYTHONPATH is ignored */
    const char *prefix;  /* variables and such, ending in a space, or "" */
    const char *python;  /* the interpreter as it was typed */
    const char *options; /* the interpreter's own, less importtrace's */
    const char *program; /* the script, -m or -c; NULL if the trace does not say */
    const char *arguments;
};

/* A multiprocessing worker has the launch of the process that started it. */
struct launch launch_of(struct doctor *doctor, const struct process *process);

/* A path as the launch's shell should spell it. */
const char *launch_path(struct doctor *doctor, const struct launch *launch, const char *path);

/* Puts a folder, and perhaps a second, on PYTHONPATH before those that the process had. */
void launch_add_path(struct doctor *doctor, struct launch *launch, const char *folder,
                     const char *second);

/* Runs `module` with -m, finding it in `root`. `extra` is a folder to keep on sys.path, or NULL. */
void launch_as_module(struct doctor *doctor, struct launch *launch, const char *root,
                      const char *module, const char *extra);

/* The command that renames a file, in the shell that started the span's process. */
const char *launch_rename(struct doctor *doctor, const struct span *span, const char *from,
                          const char *to);

/* NULL if it cannot be given as one line. */
const char *launch_command(struct doctor *doctor, const struct launch *launch);

#endif

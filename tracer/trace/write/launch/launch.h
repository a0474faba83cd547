/* Finds the Pythons that a command starts: itself, by a #! line, through a launcher such as env, or
 * in the text that it gives to a shell or to make. It reads files and runs nothing. */
#ifndef IMPORTTRACE_TRACE_WRITE_LAUNCH_LAUNCH_H
#define IMPORTTRACE_TRACE_WRITE_LAUNCH_LAUNCH_H

#include <limits.h>
#include <stdbool.h>

struct launch {
    const char *program; /* as execvp takes it */
    const char **words;  /* with the program's name first; these two end in NULL */
    const char **environment;
    const char *directory; /* or NULL for this process's */
};

/* Its strings last until the function that is given it returns. */
struct python_start {
    const char *program;     /* the file that the command runs */
    const char *python;      /* its absolute path, with links left as they are */
    const char *script;      /* a file that exists, or NULL */
    const char *module;      /* of -m, or of `from MODULE import main` in -c; or NULL */
    const char *option;      /* the value of its -X importtrace, or NULL */
    const char *variable;    /* its IMPORTTRACE, or NULL */
    const char *directory;   /* absolute */
    const char *ignore_flag; /* REASON_NO_SITE, REASON_ISOLATED, REASON_NO_VARIABLES or NULL */
    bool has_home;           /* PYTHONHOME is set */
    bool is_launched;        /* the command is not itself the Python, or a script for it */
    bool wrapped;            /* it may have another pid than the command */
    bool is_guessed;         /* a runner or a shim decides which Python the name means */
    bool guarded;            /* a shell might not reach it */
};

typedef void python_visitor(const struct python_start *start, void *context);

void launch_find_pythons(const struct launch *launch, python_visitor *visit, void *context);

#endif

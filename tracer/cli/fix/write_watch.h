/* Has the kernel pause a command and its descendants before each call that writes, replaces or
 * removes a file, and tell us which file. It needs no privilege, and works for any language. */
#ifndef IMPORTTRACE_CLI_FIX_WRITE_WATCH_H
#define IMPORTTRACE_CLI_FIX_WRITE_WATCH_H

/* `path` is absolute, and may not exist. The call goes on when this returns. */
typedef void write_listener(void *context, const char *path);

/* A system call that acts on something outside its process. */
struct act {
    int pid;
    const char *verb;   /* such as "writes to" */
    const char *target; /* a path, "a pipe" or "a socket"; or "" */
};

typedef void act_listener(void *context, const struct act *act);

struct watch_listeners {
    write_listener *before_write;
    act_listener *before_act; /* or NULL. It slows the command, which then stops at each write */
    void *context;
};

/* In the child: starts the watch, and sends it over `socket`. */
void write_watch_send(int socket, const struct watch_listeners *listeners);

/* In the parent: a descriptor that is readable while a call waits, or -1 if the kernel refused. */
int write_watch_receive(int socket);

void write_watch_answer(int watch, const struct watch_listeners *listeners);
void write_watch_close(int watch);

#endif

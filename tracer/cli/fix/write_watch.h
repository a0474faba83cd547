/* Has the kernel pause a command and its descendants before each call that writes, replaces or
 * removes a file, and tell us which file. It needs no privilege, and works for any language. */
#ifndef IMPORTTRACE_CLI_FIX_WRITE_WATCH_H
#define IMPORTTRACE_CLI_FIX_WRITE_WATCH_H

/* `path` is absolute, and may not exist. The call goes on when this returns. */
typedef void write_listener(void *context, const char *path);

/* In the child: starts the watch, and sends it over `socket`. */
void write_watch_send(int socket);

/* In the parent: a descriptor that is readable while a call waits, or -1 if the kernel refused. */
int write_watch_receive(int socket);

void write_watch_answer(int watch, write_listener *listener, void *context);
void write_watch_close(int watch);

#endif

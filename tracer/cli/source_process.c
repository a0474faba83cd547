#include "cli/source_process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* As a package of its own: its parent would load the recorder, which suits one version only. */
#define PROGRAM "import sys; sys.path.append(sys.argv[1]); from _source.main import main; main()"

enum {
    STATUS_NOT_FOUND = 127
};

struct helper {
    struct helper *next;
    const char *python;
    pid_t pid;    /* 0 if it is not running */
    FILE *socket; /* its standard input and output */
    int errors;   /* a file, since a pipe would have to be drained */
};

static struct helper *helpers;

/* The kernel kills the helper if this command ends first, however that happens. -I and -S keep out
 * the working directory, the environment and every .pth file, ours included. */
static _Noreturn void become_helper(const char *python, const char *package, const int streams[3],
                                    pid_t command)
{
    const char *words[] = {python, "-I", "-S", "-Xutf8", "-c", PROGRAM, package, NULL};
    for (int i = 0; i < 3; i++)
        dup2(streams[i], i);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == command)
        execvp(python, (char *const *)words);
    dprintf(STDERR_FILENO, "%s\n", strerror(errno));
    _exit(STATUS_NOT_FOUND);
}

/* If a standard stream is closed, what this command prints there must not reach the helper. */
static int above_standard_streams(int file)
{
    if (file < 0 || file > STDERR_FILENO)
        return file;
    int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

/* Gives an errno. */
static int start(struct helper *helper, const char *package)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    int ours = above_standard_streams(ends[0]), theirs = above_standard_streams(ends[1]);
    int errors = above_standard_streams(memfd_create("importtrace", MFD_CLOEXEC));
    pid_t command = getpid(), child = ours < 0 || theirs < 0 || errors < 0 ? -1 : fork();
    if (child == 0)
        become_helper(helper->python, package, (int[]){theirs, theirs, errors}, command);
    int error = errno;
    close(theirs);
    if (child < 0) {
        close(ours);
        close(errors);
        return error;
    }
    helper->pid = child;
    helper->socket = memory_checked(fdopen(ours, "r"));
    helper->errors = errors;
    return 0;
}

/* It ends when its input does. Gives the wait status. */
static int stop(struct helper *helper)
{
    shutdown(fileno(helper->socket), SHUT_RDWR);
    fclose(helper->socket);
    int status = 0;
    while (waitpid(helper->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    helper->pid = 0;
    return status;
}

/* Or they would be left for init to collect, and `time` would not count their work. */
static void stop_all(void)
{
    for (struct helper *helper = helpers; helper; helper = helper->next)
        if (helper->pid)
            stop(helper);
}

static struct helper *helper_for(const char *python)
{
    for (struct helper *helper = helpers; helper; helper = helper->next)
        if (strcmp(helper->python, python) == 0)
            return helper;
    if (!helpers)
        atexit(stop_all);
    struct helper *helper = memory_checked(malloc(sizeof *helper));
    *helper = (struct helper){.next = helpers, .python = memory_checked(strdup(python))};
    return helpers = helper;
}

static bool send_text(const struct helper *helper, const char *text)
{
    for (size_t left = strlen(text); left;) {
        ssize_t sent = send(fileno(helper->socket), text, left, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        if (sent > 0)
            text += sent, left -= (size_t)sent;
    }
    return true;
}

static cJSON *exchange(const struct helper *helper, const char *request)
{
    char *line = NULL;
    bool answered = send_text(helper, request) && send_text(helper, "\n") &&
                    getline(&line, &(size_t){0}, helper->socket) > 0;
    cJSON *reply = answered ? cJSON_Parse(line) : NULL;
    free(line);
    return reply;
}

static const char *last_line(struct arena *arena, int file)
{
    off_t size = lseek(file, 0, SEEK_END);
    char *text = arena_array(arena, size > 0 ? (size_t)size + 1 : 1, 1);
    if (size > 0 && pread(file, text, (size_t)size, 0) != size)
        *text = '\0';
    for (size_t length = strlen(text); length && text[length - 1] == '\n';)
        text[--length] = '\0';
    return strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text;
}

cJSON *source_process_ask(struct arena *arena, const char *python, struct source_question question,
                          const char **why, bool *absent)
{
    struct helper *helper = helper_for(python);
    *absent = false;
    int error = helper->pid ? 0 : start(helper, question.package);
    if (error) {
        *why = arena_printf(arena, "cannot run %s: %s", python, strerror(error));
        return NULL;
    }
    cJSON *reply = exchange(helper, question.request);
    if (reply)
        return reply;
    int status = stop(helper);
    const char *complaint = last_line(arena, helper->errors);
    close(helper->errors);
    *absent = WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NOT_FOUND;
    if (*absent)
        *why = arena_printf(arena, "cannot run %s: %s", python, complaint);
    else if (WIFSIGNALED(status))
        *why = arena_printf(arena, "%s was stopped while it read the source: %s", python,
                            strsignal(WTERMSIG(status)));
    else
        *why = arena_printf(arena, "%s could not read the source: %s", python, complaint);
    return NULL;
}

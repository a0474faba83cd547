#include "cli/fix/write_watch.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/paths.h"
#include "cli/command.h"

#if defined(__x86_64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define ARCHITECTURE 0
#endif

/* Arguments are numbered from 1, and 0 is none. */
static const struct call {
    unsigned number;
    unsigned paths[2];
    bool has_folders; /* each path follows the descriptor that it is relative to */
    bool follows_links;
    unsigned flags; /* of open */
} calls[] = {
    {SYS_openat, {2}, true, true, 3},        {SYS_truncate, {1}, false, true, 0},
    {SYS_unlinkat, {2}, true, false, 0},     {SYS_renameat, {2, 4}, true, false, 0},
    {SYS_renameat2, {2, 4}, true, false, 0},
#ifdef SYS_open
    {SYS_open, {1}, false, true, 2},         {SYS_creat, {1}, false, true, 0},
    {SYS_unlink, {1}, false, false, 0},      {SYS_rename, {1, 2}, false, false, 0},
#endif
};

/* The other calls that act outside a process. sendmsg is not among them, since the watch itself is
 * sent with it before anyone can answer. */
static const struct other_call {
    unsigned number;
    bool has_descriptor; /* as its first argument */
    const char *verb;
} other_calls[] = {
    {SYS_write, true, "writes to"},
    {SYS_writev, true, "writes to"},
    {SYS_pwrite64, true, "writes to"},
    {SYS_pwritev, true, "writes to"},
    {SYS_pwritev2, true, "writes to"},
    {SYS_sendto, true, "writes to"},
    {SYS_ftruncate, true, "truncates"},
    {SYS_fsync, true, "syncs"},
    {SYS_fdatasync, true, "syncs"},
    {SYS_connect, true, "connects"},
    {SYS_close, true, "closes"},
    {SYS_msync, false, "syncs mapped memory"},
    {SYS_kill, false, "signals a process"},
    {SYS_clone, false, "starts a process"},
    {SYS_mkdirat, false, "makes a folder"},
    {SYS_fchmodat, false, "changes a file's mode"},
    {SYS_shmctl, false, "controls shared memory"},
    {SYS_semctl, false, "controls a semaphore"},
#ifdef SYS_open
    {SYS_vfork, false, "starts a process"},
    {SYS_mkdir, false, "makes a folder"},
    {SYS_rmdir, false, "removes a folder"},
    {SYS_chmod, false, "changes a file's mode"},
#endif
};

#define LOAD(offset) ((struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset))
#define SKIP(test, value, if_so, if_not)                                                           \
    ((struct sock_filter)BPF_JUMP(BPF_JMP | (test) | BPF_K, value, if_so, if_not))
#define RETURN(action) ((struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action))

static int install_filter(bool has_other_calls)
{
    struct sock_filter code[5 + 5 * COUNT_OF(calls) + 2 * COUNT_OF(other_calls)], *next = code;
    *next++ = LOAD(offsetof(struct seccomp_data, arch));
    *next++ = SKIP(BPF_JEQ, ARCHITECTURE, 1, 0);
    *next++ = RETURN(SECCOMP_RET_ALLOW);
    *next++ = LOAD(offsetof(struct seccomp_data, nr));
    for (const struct call *call = calls; call < calls + COUNT_OF(calls); call++) {
        *next++ = SKIP(BPF_JEQ, call->number, 0, call->flags ? 4 : 1);
        if (call->flags) {
            *next++ = LOAD(offsetof(struct seccomp_data, args) + sizeof(__u64) * (call->flags - 1));
            *next++ = SKIP(BPF_JSET, O_WRONLY | O_RDWR | O_TRUNC, 1, 0);
            *next++ = RETURN(SECCOMP_RET_ALLOW);
        }
        *next++ = RETURN(SECCOMP_RET_USER_NOTIF);
    }
    for (size_t i = 0; has_other_calls && i < COUNT_OF(other_calls); i++) {
        *next++ = SKIP(BPF_JEQ, other_calls[i].number, 0, 1);
        *next++ = RETURN(SECCOMP_RET_USER_NOTIF);
    }
    *next++ = RETURN(SECCOMP_RET_ALLOW);
    struct sock_fprog program = {(unsigned short)(next - code), code};
    /* The kernel asks this of all but an administrator. */
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                        SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
                            SECCOMP_FILTER_FLAG_TSYNC_ESRCH, /* older kernels, which cannot let a
                                                                call go on, refuse this */
                        &program);
}

union parcel {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

#define MESSAGE(parcel)                                                                            \
    (&(struct msghdr){.msg_iov = &(struct iovec){(char[1]){0}, 1},                                 \
                      .msg_iovlen = 1,                                                             \
                      .msg_control = (parcel),                                                     \
                      .msg_controllen = sizeof *(parcel)})

void write_watch_send(int socket, const struct watch_listeners *listeners)
{
    int watch = ARCHITECTURE ? install_filter(listeners->before_act) : -1;
    union parcel parcel = {.header = {.cmsg_len = CMSG_LEN(sizeof watch),
                                      .cmsg_level = SOL_SOCKET,
                                      .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&parcel.header), &watch, sizeof watch);
    if (watch < 0)
        send(socket, "", 1, 0);
    else
        sendmsg(socket, MESSAGE(&parcel), 0);
}

int write_watch_receive(int socket)
{
    union parcel parcel = {0};
    int watch = -1;
    if (recvmsg(socket, MESSAGE(&parcel), MSG_CMSG_CLOEXEC) > 0 && parcel.header.cmsg_len)
        memcpy(&watch, CMSG_DATA(&parcel.header), sizeof watch);
    return watch;
}

/* The real path that an argument names, or NULL. */
static const char *path_of(struct arena *arena, const struct seccomp_notif *request,
                           const struct call *call, unsigned argument)
{
    char name[PATH_MAX + 1] = "", real[PATH_MAX];
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the other process */
    struct iovec theirs = {(void *)(uintptr_t)request->data.args[argument - 1], PATH_MAX};
    if (process_vm_readv((pid_t)request->pid, &(struct iovec){name, PATH_MAX}, 1, &theirs, 1, 0) <
        1)
        return NULL;
    int folder = call->has_folders ? (int)request->data.args[argument - 2] : AT_FDCWD;
    const char *path = *name == '/' ? name
                       : folder == AT_FDCWD
                           ? arena_printf(arena, "/proc/%u/cwd/%s", request->pid, name)
                           : arena_printf(arena, "/proc/%u/fd/%d/%s", request->pid, folder, name);
    /* Such as /dev/stdout, which would lead to our own. */
    if (text_after(name, "/proc/") || text_after(name, "/dev/std") || text_after(name, "/dev/fd/"))
        return NULL;
    if (call->follows_links && realpath(path, real))
        return arena_printf(arena, "%s", real);
    return realpath(path_folder(arena, path), real) ? path_from(arena, real, strrchr(path, '/') + 1)
                                                    : NULL;
}

/* NULL if the call does nothing that the end of the process would not do. Closing a file that is
 * open for writing does: with other arguments, the program might have left text in its buffer. */
static const char *target_of(struct arena *arena, const struct seccomp_notif *request)
{
    const char *link =
        arena_printf(arena, "/proc/%u/fd/%d", request->pid, (int)request->data.args[0]);
    struct stat file, descriptor;
    char real[PATH_MAX];
    if (stat(link, &file) != 0 || lstat(link, &descriptor) != 0)
        return NULL;
    if (request->data.nr == SYS_close && !(S_ISREG(file.st_mode) && descriptor.st_mode & S_IWUSR))
        return NULL;
    return S_ISFIFO(file.st_mode)   ? "a pipe"
           : S_ISSOCK(file.st_mode) ? "a socket"
           : realpath(link, real)   ? arena_printf(arena, "%s", real)
                                    : "a file with no name";
}

static void tell(struct arena *arena, const struct seccomp_notif *request,
                 const struct watch_listeners *listeners)
{
    for (const struct call *call = calls; call < calls + COUNT_OF(calls); call++) {
        for (size_t i = 0; (int)call->number == request->data.nr && i < 2 && call->paths[i]; i++) {
            const char *path = path_of(arena, request, call, call->paths[i]);
            if (path)
                listeners->before_write(listeners->context, path);
            if (path && listeners->before_act)
                listeners->before_act(listeners->context,
                                      &(struct act){(int)request->pid, "writes or removes", path});
        }
    }
    for (size_t i = 0; listeners->before_act && i < COUNT_OF(other_calls); i++) {
        if ((int)other_calls[i].number != request->data.nr)
            continue;
        struct act act = {(int)request->pid, other_calls[i].verb,
                          other_calls[i].has_descriptor ? target_of(arena, request) : ""};
        if (act.target)
            listeners->before_act(listeners->context, &act);
    }
}

void write_watch_answer(int watch, const struct watch_listeners *listeners)
{
    struct seccomp_notif request = {0};
    if (ioctl(watch, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
        return;
    struct arena arena = {0};
    if (listeners)
        tell(&arena, &request, listeners);
    arena_free(&arena);
    struct seccomp_notif_resp go_on = {.id = request.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(watch, SECCOMP_IOCTL_NOTIF_SEND, &go_on);
}

void write_watch_close(int watch)
{
    if (watch < 0)
        return;
    /* A daemon that the command started could write nothing once nobody answered. So a process
     * stays to answer, and ends with the last of them. */
    struct pollfd polled = {.fd = watch, .events = POLLIN};
    poll(&polled, 1, 0);
    if (!(polled.revents & POLLHUP) && fork() == 0) {
        polled.fd = dup2(watch, 0);
        for (long i = 1; i <= watch + 64; i++)
            close((int)i);
        while (poll(&polled, 1, -1) < 0 || polled.revents == POLLIN)
            write_watch_answer(polled.fd, NULL);
        _exit(0);
    }
    close(watch);
}

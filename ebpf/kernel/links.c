#include "ebpf/kernel/links.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"

/* The kernel's link_create.uprobe_multi, which libbpf wraps only from 1.3. */
struct batch {
    uint32_t program, unused, attach_type, flags;
    const char *path;
    const uint64_t *offsets, *counter_offsets, *cookies;
    uint32_t count, probe_flags;
    int32_t pid;
    uint32_t padding;
};

static int create_batch(struct batch batch)
{
    batch.attach_type = ATTACH_MANY_UPROBES;
    return (int)syscall(SYS_bpf, BPF_LINK_CREATE, &batch, sizeof batch);
}

/* Makes two requests that must fail, and learns from their errors. The first shows whether the
 * kernel has batches. The second shows whether they work: in Linux 6.6 to 6.9 they fired in one
 * thread only, and the same fix made the kernel refuse a negative pid before it looks at the
 * path. */
bool links_can_batch(void)
{
    const struct bpf_insn nothing[] = {{.code = BPF_ALU64 | BPF_MOV}, {.code = BPF_JMP | BPF_EXIT}};
    LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = (int)ATTACH_MANY_UPROBES);
    int program = bpf_prog_load(BPF_PROG_TYPE_KPROBE, NULL, "MIT", nothing, 2, &options);
    if (program < 0)
        return false;
    struct batch batch = {
        .program = program, .path = "/", .offsets = &(uint64_t){0}, .count = 1, .pid = getpid()};
    bool exists = create_batch(batch) < 0 && errno == EBADF;
    batch.pid = -1;
    bool is_fixed = create_batch(batch) < 0 && errno == EINVAL;
    close(program);
    return exists && is_fixed;
}

static uint32_t uprobe_event_type(void)
{
    char text[16] = "";
    FILE *file = fopen("/sys/bus/event_source/devices/uprobe/type", "re");
    bool known = file && fgets(text, sizeof text, file);
    if (file)
        fclose(file);
    return known ? (uint32_t)strtoul(text, NULL, 10) : UINT32_MAX;
}

static int create_single(int program, pid_t pid, const char *path, uint64_t offset, uint64_t cookie)
{
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = uprobe_event_type(),
                                         .uprobe_path = (uintptr_t)path,
                                         .probe_offset = offset};
    int event = (int)syscall(SYS_perf_event_open, &attributes, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return -1;
    LIBBPF_OPTS(bpf_link_create_opts, options, .perf_event.bpf_cookie = cookie);
    int link = bpf_link_create(program, event, BPF_PERF_EVENT, &options);
    int error = errno;
    close(event);
    errno = error;
    return link;
}

int links_set(struct links *links, struct uprobe_program program, struct link_request request)
{
    const struct uprobes *uprobes = request.uprobes;
    /* To the kernel, pid 0 would mean every process. */
    if (request.pid <= 0)
        return ESRCH;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", request.binary);
    uint64_t cookies[GROUP_MOST_PROBES];
    for (size_t i = 0; i < uprobes->count; i++)
        cookies[i] = (uint64_t)request.target << COOKIE_TARGET_SHIFT | uprobes->points[i];
    struct batch batch = {.program = program.file,
                          .path = path,
                          .offsets = uprobes->offsets,
                          .cookies = cookies,
                          .count = uprobes->count,
                          .pid = request.pid};
    for (size_t i = 0; i < uprobes->count; i += program.batched ? uprobes->count : 1) {
        int link = program.batched ? create_batch(batch)
                                   : create_single(program.file, request.pid, path,
                                                   uprobes->offsets[i], cookies[i]);
        if (link < 0) {
            int error = errno;
            links_remove(links);
            return error;
        }
        links->files[links->count++] = link;
    }
    return 0;
}

/* Closing a link blocks in the kernel, so several threads do it. They are few, because each blocked
 * thread adds one to the machine's load average. */
enum {
    MOST_CLOSERS = 8
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t finished;
    int *files;
    size_t count, closers;
} closing = {.lock = PTHREAD_MUTEX_INITIALIZER, .finished = PTHREAD_COND_INITIALIZER};

/* The latest goes first, so that the governor does not wait behind a backlog. */
static void *close_links(void *unused)
{
    pthread_mutex_lock(&closing.lock);
    while (closing.count > 0) {
        int file = closing.files[--closing.count];
        pthread_mutex_unlock(&closing.lock);
        close(file);
        pthread_mutex_lock(&closing.lock);
    }
    closing.closers--;
    pthread_cond_signal(&closing.finished);
    pthread_mutex_unlock(&closing.lock);
    return unused;
}

void links_remove(struct links *links)
{
    /* The threads inherit this mask, and must not take the signals that the main one waits for. */
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    pthread_mutex_lock(&closing.lock);
    while (links->count > 0) {
        int file = links->files[--links->count];
        pthread_t thread;
        if (closing.closers < MOST_CLOSERS &&
            pthread_create(&thread, NULL, close_links, NULL) == 0) {
            pthread_detach(thread);
            closing.closers++;
        }
        if (closing.closers)
            APPEND(closing.files, closing.count, file);
        else
            close(file);
    }
    pthread_mutex_unlock(&closing.lock);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

void links_await_removal(void)
{
    pthread_mutex_lock(&closing.lock);
    while (closing.closers)
        pthread_cond_wait(&closing.finished, &closing.lock);
    pthread_mutex_unlock(&closing.lock);
}

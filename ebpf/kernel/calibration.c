#include "ebpf/kernel/calibration.h"

#include <errno.h>
#include <unistd.h>

#include "ebpf/python/process.h"
#include "trace/write/writer.h"

enum {
    BATCHES = 8,
    CALLS_IN_BATCH = 16
};

/* Functions that start with an instruction that the kernel emulates, and with one that it steps. */
__attribute__((visibility("hidden"))) void starts_emulated(void), starts_stepped(void);
__asm__(".pushsection .text\n"
#ifdef __aarch64__
        ".balign 4\n"
        "starts_emulated: ret\n"
        "starts_stepped: mov x0, x0\n"
        "    ret\n"
#else
        "starts_emulated: push %rbx\n"
        "    pop %rbx\n"
        "    ret\n"
        "starts_stepped: ret\n"
#endif
        ".popsection");

/* The fastest batch is the one that nothing interrupted. */
static uint32_t time_call(void (*function)(void))
{
    uint64_t least = UINT32_MAX;
    for (int batch = 0; batch < BATCHES; batch++) {
        uint64_t start = writer_now_ns();
        for (int call = 0; call < CALLS_IN_BATCH; call++)
            function();
        uint64_t each = (writer_now_ns() - start) / CALLS_IN_BATCH;
        least = each < least ? each : least;
    }
    return (uint32_t)least;
}

static int time_probes(struct uprobe_program program, const struct mapping *code,
                       struct trap_costs *costs)
{
    uint64_t shift = code->offset - code->start;
    struct uprobes uprobes = {
        {(uintptr_t)starts_emulated + shift, (uintptr_t)starts_stepped + shift},
        {POINT_CALIBRATION, POINT_CALIBRATION},
        2};
    struct link_request request = {
        .pid = getpid(), .binary = process_open_mapping(getpid(), code), .uprobes = &uprobes};
    if (request.binary < 0)
        return errno;
    struct links links = {0};
    int error = links_set(&links, program, request);
    *costs = (struct trap_costs){time_call(starts_emulated), time_call(starts_stepped)};
    links_remove(&links);
    close(request.binary);
    return error;
}

int calibrate(struct uprobe_program program, struct trap_costs *costs)
{
    struct arena arena = {0};
    const struct mapping *code = process_mappings(getpid(), &arena);
    while (code && (uintptr_t)starts_emulated - code->start >= code->end - code->start)
        code = code->next;
    int error = code ? time_probes(program, code, costs) : ESRCH;
    arena_free(&arena);
    return error;
}

#include "ebpf/kernel/kernel.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "ebpf/kernel/calibration.h"
#include "ebpf/kernel/requirements.h"
#include "trace/write/writer.h"

#include "probe.skel.h"

enum {
    RING_BYTES = 16 << 20
};

static const struct {
    struct spelling spelling;
    enum word word;
} spellings[] = {
    {{"<frozen importlib._bootstrap>"}, WORD_IMPORTLIB_FILE},
    {{"<frozen importlib._bootstrap_ex"}, WORD_IMPORTLIB_FILE},
    {{"<frozen zipimport>"}, WORD_IMPORTLIB_FILE},
    {{"<module>"}, WORD_MODULE_CODE},
    {{"__enter__"}, WORD_ENTER},
    {{"__exit__"}, WORD_EXIT},
    {{"cb"}, WORD_LOCK_CALLBACK},
    {{"_find_spec"}, WORD_FIND_SPEC},
    {{"_find_and_load"}, WORD_FIND_AND_LOAD},
    {{"_find_and_load_unlocked"}, WORD_FIND_AND_LOAD_UNLOCKED},
    {{"_find_and_load_lazy_submodule"}, WORD_LOAD_LAZY_SUBMODULE},
    {{"_load_unlocked"}, WORD_LOAD_UNLOCKED},
    {{"_handle_fromlist"}, WORD_HANDLE_FROMLIST},
    {{"_gcd_import"}, WORD_GCD_IMPORT},
    {{"_call_with_frames_removed"}, WORD_CALL_WITH_FRAMES_REMOVED},
    {{"load_module"}, WORD_LOAD_MODULE},
    {{"exec_module"}, WORD_EXEC_MODULE},
    {{"get_data"}, WORD_GET_DATA},
    {{"__import__"}, WORD_DUNDER_IMPORT},
    {{"import_module"}, WORD_IMPORT_MODULE},
    {{"reload"}, WORD_RELOAD},
    {{"__name__"}, WORD_DUNDER_NAME},
    {{"__package__"}, WORD_DUNDER_PACKAGE},
    {{"__spec__"}, WORD_DUNDER_SPEC},
    {{"__path__"}, WORD_DUNDER_PATH},
    {{"name"}, WORD_NAME},
    {{"loader"}, WORD_LOADER},
    {{"origin"}, WORD_ORIGIN},
    {{"submodule_search_locations"}, WORD_SEARCH_LOCATIONS},
    {{"NoneType"}, WORD_NONE_TYPE},
    {{"ImportError"}, WORD_IMPORT_ERROR},
    {{"ModuleNotFoundError"}, WORD_IMPORT_ERROR},
    {{"SyntaxError"}, WORD_SYNTAX_ERROR},
    {{"IndentationError"}, WORD_SYNTAX_ERROR},
    {{"TabError"}, WORD_SYNTAX_ERROR},
};

static int deliver(void *context, void *data, size_t size)
{
    const struct kernel *kernel = context;
    const struct record *record = data;
    if (size >= sizeof *record && record->length <= size - sizeof *record)
        kernel->settings.receive(kernel->settings.context, record);
    /* Stop at the deadline. Under a flood of events the ring never empties, and the governor would
     * never get to run. */
    return size >= sizeof *record && record->time_ns > kernel->receive_until_ns ? -EINTR : 0;
}

static char verifier_reason[256];

/* libbpf prints the verifier's log only when the program is refused. The reason is the last line
 * before the totals. */
static int read_log(enum libbpf_print_level level, const char *format, va_list values)
{
    char *text;
    if (level == LIBBPF_DEBUG || vasprintf(&text, format, values) < 0)
        return 0;
    if (getenv("IMPORTTRACE_EBPF_DEBUG"))
        fputs(text, stderr);
    char *rest = strstr(text, "BEGIN PROG LOAD LOG");
    strsep(&rest, "\n");
    for (const char *line; (line = strsep(&rest, "\n")) && !strstr(line, "END PROG LOAD LOG");)
        if (*line && !strstr(line, " insns (limit "))
            snprintf(verifier_reason, sizeof verifier_reason, "%s", line);
    free(text);
    return 0;
}

/* These two return 0 or minus an errno, as libbpf does. */

static int load(struct kernel *kernel)
{
    struct probe *skeleton = kernel->skeleton = probe__open();
    if (!skeleton)
        return -errno;
    kernel->program.batched = !getenv("IMPORTTRACE_EBPF_NO_BATCH") && links_can_batch();
    if (kernel->program.batched)
        bpf_program__set_expected_attach_type(skeleton->progs.on_probe, (int)ATTACH_MANY_UPROBES);
    bpf_program__set_autoload(skeleton->progs.on_fork, kernel->settings.forks);
    bpf_program__set_autoload(skeleton->progs.on_syscall, kernel->settings.syscalls);
    bpf_program__set_autoload(skeleton->progs.on_syscall_return, kernel->settings.syscalls);
    bpf_map__set_max_entries(skeleton->maps.records, RING_BYTES);
    skeleton->rodata->wake_at_bytes = RING_BYTES / 4;
    int error = probe__load(skeleton);
    for (size_t i = 0; !error && i < COUNT_OF(spellings); i++)
        error = bpf_map_update_elem(bpf_map__fd(skeleton->maps.words), &spellings[i].spelling,
                                    &spellings[i].word, BPF_ANY);
    return error;
}

static int start(struct kernel *kernel)
{
    struct probe *skeleton = kernel->skeleton;
    kernel->waker = bpf_map__fd(skeleton->maps.records);
    kernel->lost_children = &skeleton->bss->lost_children;
    kernel->ring = ring_buffer__new(kernel->waker, deliver, kernel, NULL);
    if (!kernel->ring)
        return -errno;
    kernel->program.file = bpf_program__fd(skeleton->progs.on_probe);
    struct trap_costs costs = {0};
    int error = calibrate(kernel->program, &costs);
    skeleton->bss->emulated_trap_ns = costs.emulated_ns;
    skeleton->bss->stepped_trap_ns = costs.stepped_ns;
    /* This attaches the tracepoints. It passes over the uprobe, whose section names no file. */
    return error ? -error : probe__attach(skeleton);
}

bool kernel_open(struct kernel *kernel, struct kernel_settings settings)
{
    *kernel = (struct kernel){.settings = settings};
    if (!requirements_met())
        return false;
    libbpf_set_print(read_log);
    int error = load(kernel);
    if (!error)
        error = start(kernel);
    if (error)
        requirements_explain(-error, verifier_reason);
    return !error;
}

void kernel_close(struct kernel *kernel)
{
    ring_buffer__free(kernel->ring);
    probe__destroy(kernel->skeleton);
    links_await_removal();
}

void kernel_receive(struct kernel *kernel)
{
    kernel->receive_until_ns = writer_now_ns();
    ring_buffer__consume(kernel->ring);
}

void kernel_watch(struct kernel *kernel, pid_t pid, bool wanted)
{
    int map = bpf_map__fd(kernel->skeleton->maps.watched);
    if (wanted)
        bpf_map_update_elem(map, &pid, &pid, BPF_ANY);
    else
        bpf_map_delete_elem(map, &pid);
}

int kernel_add_target(struct kernel *kernel, uint32_t id, const struct shared_target *target)
{
    return -bpf_map_update_elem(bpf_map__fd(kernel->skeleton->maps.targets), &id, target, BPF_ANY);
}

void kernel_remove_target(struct kernel *kernel, uint32_t id)
{
    bpf_map_delete_elem(bpf_map__fd(kernel->skeleton->maps.targets), &id);
}

void kernel_read_target(struct kernel *kernel, uint32_t id, struct shared_target *target)
{
    bpf_map_lookup_elem(bpf_map__fd(kernel->skeleton->maps.targets), &id, target);
}

#include "ebpf/python/versions.h"

#include <string.h>

#include "base/memory.h"

enum {
    PLAIN_HEADER = 16,
    FREE_THREADED_HEADER = 32
};

/* Byte positions in _Py_DebugOffsets of the offsets that may move between patch releases. */
struct described_at {
    unsigned thread_frame, thread_id, thread_stack, thread_status, thread_exception;
    unsigned interpreter_modules, code_instructions, interpreter_main_thread, debugger;
};

/* The same, for those that every version describes in one place. */
enum {
    AT_FREE_THREADED = 16,
    AT_RUNTIME_INTERPRETERS = 40,
    AT_INTERPRETER_ID = 56,
    AT_INTERPRETER_NEXT = 64,
    AT_INTERPRETER_THREADS = 72
};

struct version {
    unsigned minor;
    struct layout layout; /* with a GIL */
    struct described_at described;
};

/* clang-format off */
static const struct version versions[] = {
    {10, {
        .runtime_interpreters = 32, .runtime_current_thread = 568,
        .interpreter_id = 24, .interpreter_threads = 8, .interpreter_modules = 856,
        .thread_id = 176, .thread_exception = 88, .thread_frame = 24,
        .thread_stack = 24, .stack_previous = 24,
        .frame_previous = 24, .frame_code = 32, .frame_globals = 48, .frame_instruction = 96,
        .frame_locals = 352,
        .code_file = 104, .code_name = 112, .code_first_line = 40,
        .code_lines = 120, .code_instructions = 48, .opcode_import = 108, .opcode_extended = 144,
        .tuple_items = 24, .str_ascii_data = 48, .str_compact_data = 72, .type_shared_keys = 872,
        .instance_values = VALUES_ONLY_IN_DICT, .instance_dict = 16, .exception_fields = 64,
        .exception_is_pair = true, .old_code = true, .old_dicts = true},
     {0}},
    {11, {
        .runtime_interpreters = 40, .runtime_current_thread = 576,
        .interpreter_id = 48, .interpreter_threads = 16, .interpreter_modules = 888,
        .thread_id = 152, .thread_exception = 96, .thread_frame = 56, .thread_has_cframe = true,
        .cframe_frame = 8, .thread_stack = 296,
        .frame_previous = 48, .frame_code = 32, .frame_globals = 8, .frame_instruction = 56,
        .frame_locals = 72,
        .code_file = 112, .code_name = 120, .code_first_line = 72,
        .code_lines = 136, .code_instructions = 184, .opcode_import = 108, .opcode_extended = 144,
        .tuple_items = 24, .str_ascii_data = 48, .str_compact_data = 72, .type_shared_keys = 872,
        .instance_values = VALUES_BEFORE_DICT, .instance_dict = -24, .exception_fields = 72,
        .exception_is_pair = true},
     {0}},
    {12, {
        .runtime_interpreters = 40,
        .interpreter_id = 8, .interpreter_threads = 72, .interpreter_modules = 944,
        .thread_id = 136, .thread_status = 24, .thread_exception = 96, .thread_frame = 56,
        .thread_has_cframe = true, .thread_stack = 232,
        .frame_previous = 8, .frame_globals = 24, .frame_instruction = 56, .frame_owner = 70,
        .frame_locals = 72,
        .code_file = 112, .code_name = 120, .code_first_line = 68,
        .code_lines = 136, .code_instructions = 192, .opcode_import = 108, .opcode_extended = 144,
        .tuple_items = 24, .str_ascii_data = 40, .str_compact_data = 56, .type_shared_keys = 880,
        .instance_values = VALUES_TAGGED_IN_DICT, .instance_dict = -24, .exception_fields = 72},
     {0}},
    {13, {
        .thread_exception = 112,
        .frame_previous = 8, .frame_globals = 24, .frame_instruction = 56, .frame_owner = 70,
        .frame_locals = 72,
        .code_file = 112, .code_name = 120, .code_first_line = 68,
        .code_lines = 136, .opcode_import = 75, .opcode_extended = 71,
        .tuple_items = 24, .str_ascii_data = 40, .str_compact_data = 56, .type_shared_keys = 880,
        .values_items = 8, .instance_values = VALUES_INLINE, .instance_dict = -24,
        .exception_fields = 72},
     {.thread_frame = 184, .thread_id = 192, .thread_stack = 208, .thread_status = 216,
      .interpreter_modules = 88, .code_instructions = 344}},
    {14, {
        .thread_exception = 112,
        .frame_previous = 8, .frame_globals = 24, .frame_instruction = 56, .frame_owner = 74,
        .frame_locals = 80,
        .code_file = 112, .code_name = 120, .code_first_line = 68,
        .code_lines = 136, .opcode_import = 73, .opcode_extended = 69,
        .tuple_items = 32, .str_ascii_data = 40, .str_compact_data = 56, .type_shared_keys = 880,
        .values_items = 8, .instance_values = VALUES_INLINE, .instance_dict = -24,
        .exception_fields = 72},
     {.thread_frame = 208, .thread_id = 216, .thread_stack = 232, .thread_status = 240,
      .interpreter_modules = 96, .code_instructions = 384, .interpreter_main_thread = 80,
      .debugger = 712}},
    {15, {
        .frame_previous = 8, .frame_globals = 24, .frame_instruction = 56, .frame_owner = 74,
        .frame_locals = 80,
        .code_file = 112, .code_name = 120, .code_first_line = 68,
        .code_lines = 136, .opcode_import = 72, .opcode_extended = 67,
        .tuple_items = 32, .str_ascii_data = 40, .str_compact_data = 56, .type_shared_keys = 888,
        .values_items = 8, .instance_values = VALUES_INLINE, .instance_dict = -24,
        .exception_fields = 72},
     {.thread_frame = 208, .thread_id = 240, .thread_stack = 256, .thread_status = 264,
      .thread_exception = 288, .interpreter_modules = 96, .code_instructions = 448,
      .interpreter_main_thread = 80, .debugger = 840}},
};
/* clang-format on */

/* Objects have a longer header, and from 3.14 each thread runs its own copy of the bytecode. */
static void make_free_threaded(struct layout *layout, unsigned minor)
{
    __u16 *const in_objects[] = {
        &layout->code_file,        &layout->code_name,        &layout->code_first_line,
        &layout->code_lines,       &layout->tuple_items,      &layout->str_ascii_data,
        &layout->str_compact_data, &layout->type_shared_keys, &layout->exception_fields,
    };
    for (size_t i = 0; i < COUNT_OF(in_objects); i++)
        *in_objects[i] += FREE_THREADED_HEADER - PLAIN_HEADER;
    layout->free_threaded = true;
    layout->header = FREE_THREADED_HEADER;
    layout->instance_dict = -8;
    if (minor >= 14) {
        layout->str_kind_shift = 8;
        layout->frame_copy_index = 72;
        layout->frame_owner += 4;
        layout->code_copies = layout->code_instructions - 8;
    }
}

static bool read_described_offset(__u16 *offset, const uint64_t *runtime, unsigned position)
{
    uint64_t value = position ? runtime[position / 8] : *offset;
    *offset = (__u16)value;
    return value > 0 && value <= UINT16_MAX && value % 8 == 0;
}

static bool take_described(struct layout *layout, const struct described_at *at,
                           const uint64_t *runtime)
{
    return memcmp(runtime, "xdebugpy", 8) == 0 &&
           read_described_offset(&layout->runtime_interpreters, runtime, AT_RUNTIME_INTERPRETERS) &&
           read_described_offset(&layout->interpreter_id, runtime, AT_INTERPRETER_ID) &&
           read_described_offset(&layout->interpreter_next, runtime, AT_INTERPRETER_NEXT) &&
           read_described_offset(&layout->interpreter_threads, runtime, AT_INTERPRETER_THREADS) &&
           read_described_offset(&layout->interpreter_modules, runtime, at->interpreter_modules) &&
           read_described_offset(&layout->thread_frame, runtime, at->thread_frame) &&
           read_described_offset(&layout->thread_id, runtime, at->thread_id) &&
           read_described_offset(&layout->thread_stack, runtime, at->thread_stack) &&
           read_described_offset(&layout->thread_status, runtime, at->thread_status) &&
           read_described_offset(&layout->thread_exception, runtime, at->thread_exception) &&
           read_described_offset(&layout->code_instructions, runtime, at->code_instructions);
}

bool version_layout(unsigned minor, const uint64_t runtime[DEBUG_OFFSETS_WORDS],
                    struct layout *layout, struct debugger_layout *debugger)
{
    const struct version *version = versions;
    while (version->minor != minor)
        if (++version == versions + COUNT_OF(versions))
            return false;
    *layout = version->layout;
    layout->header = PLAIN_HEADER;
    layout->thread_next = 8;
    layout->thread_interpreter = 16;
    layout->str_kind_shift = 2;
    *debugger = (struct debugger_layout){0};

    const struct described_at *at = &version->described;
    if (!at->thread_frame)
        return true;
    if (!take_described(layout, at, runtime))
        return false;
    if (runtime[AT_FREE_THREADED / 8])
        make_free_threaded(layout, minor);
    if (at->debugger) {
        const uint64_t *words = runtime + at->debugger / 8;
        *debugger = (struct debugger_layout){runtime[at->interpreter_main_thread / 8],
                                             words[0],
                                             words[1],
                                             words[2],
                                             words[3],
                                             words[4],
                                             words[5]};
    }
    return true;
}

/* Up to 3.11 the GIL's two mutexes come before the current thread. No other offset moves. */
void version_widen_mutexes(struct layout *layout, unsigned extra_bytes)
{
    if (layout->runtime_current_thread)
        layout->runtime_current_thread += 2 * extra_bytes;
}

/* Where CPython keeps things. versions.c has the values; the probes and the tracer both read by
 * them.
 */
#ifndef IMPORTTRACE_EBPF_LAYOUT_H
#define IMPORTTRACE_EBPF_LAYOUT_H

#include <linux/types.h>

/* Offsets from the end of the object header, which are the same in every supported version. */
enum {
    OBJECT_TYPE = -8,
    SEQUENCE_LENGTH = 0,
    LIST_ITEMS = 8,
    BYTES_DATA = 16,
    STR_HASH = 8,
    STR_STATE = 16,
    DICT_KEYS = 16,
    DICT_VALUES = 24,
    MODULE_DICT = 0,
    TYPE_NAME = 8,
    TYPE_FLAGS = 152
};

/* The bits of a str's state, from `str_kind_shift` up. */
enum {
    STR_WIDTH_MASK = 7,
    STR_COMPACT = 8,
    STR_ASCII = 16
};

/* Bit numbers in a type's flags. */
enum {
    TYPE_IS_LIST = 25,
    TYPE_IS_TUPLE = 26,
    TYPE_IS_BYTES = 27,
    TYPE_IS_STR = 28,
    TYPE_IS_DICT = 29,
    TYPE_IS_TYPE = 31
};

/* The local variables of importlib's functions. */
enum {
    LOCAL_NAME = 0,           /* _find_spec, _find_and_load, import_module */
    LOCAL_PACKAGE = 1,        /* import_module */
    LOCAL_ARGUMENTS = 1,      /* _call_with_frames_removed */
    LOCAL_FINDER = 5,         /* _find_spec */
    LOCAL_SPEC = 7,           /* _find_spec */
    LOCAL_CALLBACK_NAME = 1,  /* cb */
    LOCAL_EXCEPTION_TYPE = 1, /* __exit__ */
    LOCAL_PATH = 1            /* get_data */
};

enum {
    THREAD_ACTIVE = 1 << 4,
    FRAME_FIRST_SHIM_OWNER = 3,
    REFERENCE_TAG_MASK = 3
};

/* Where an instance keeps its attributes until it is given a dict of its own. */
enum instance_values {
    VALUES_ONLY_IN_DICT,
    VALUES_BEFORE_DICT,
    VALUES_TAGGED_IN_DICT,
    VALUES_INLINE
};

/* Zero means that the version has no such field, except where zero is a real offset. */
struct layout {
    __u16 header; /* the size of PyObject */

    __u16 runtime_interpreters, runtime_current_thread;
    __u16 interpreter_next, interpreter_id, interpreter_threads, interpreter_modules;
    __u16 thread_next, thread_interpreter, thread_id, thread_status, thread_exception;
    __u16 thread_frame, thread_has_cframe, cframe_frame;
    __u16 thread_stack, stack_previous; /* a list whose last link stands for the greenlet */

    __u16 frame_previous, frame_code, frame_globals, frame_instruction, frame_owner, frame_locals;
    __u16 frame_copy_index; /* which of `code_copies` a free-threaded frame runs */
    __u16 code_file, code_name, code_first_line, code_lines;
    __u16 code_instructions, code_copies;
    __u16 opcode_import, opcode_extended;

    __u16 tuple_items, str_kind_shift, str_ascii_data, str_compact_data;
    __u16 type_shared_keys, values_items, instance_values;
    __s16 instance_dict;
    __u16 exception_fields; /* where the fields of ImportError and SyntaxError start */

    __u8 exception_is_pair; /* the thread holds its type, then a value that may be anything */
    __u8 old_code;          /* instructions are a bytes object; line tables are pairs of deltas */
    __u8 old_dicts, free_threaded;
};

/* The start of a PyDictKeysObject. */
struct raw_keys {
    __u64 words[5];
};

struct dict_shape {
    __u64 slot_count, slots, slot_bytes;
    __u64 entry_count, first_key, entry_bytes; /* each key is followed by its value */
};

void dict_shape_decode(struct dict_shape *shape, const struct layout *layout, __u64 address,
                       const struct raw_keys *keys);

#endif

/* What the probes and the tracer tell each other. */
#ifndef IMPORTTRACE_EBPF_PROBE_H
#define IMPORTTRACE_EBPF_PROBE_H

#include "ebpf/probes/layout.h"
#include "trace/schema.h"

/* What a probed instruction stands for. */
enum point {
    POINT_IMPORT,
    POINT_IMPORT_RETURN,
    POINT_REIFY,
    POINT_LOCK,
    POINT_UNLOCK,
    POINT_READ,
    POINT_UNMARSHAL,
    POINT_COMPILE,
    POINT_CREATE,
    POINT_INITIALISE,
    POINT_BODY,
    POINT_STEP_RETURN,
    POINT_CALIBRATION
};

/* A probe's cookie is its point, whether the kernel must single-step it, and its target's id. */
enum {
    COOKIE_POINT_MASK = 0x7f,
    COOKIE_STEPPED = 0x80,
    COOKIE_TARGET_SHIFT = 8
};

/* Which struct is not as the layout has it. */
enum mismatch {
    MISMATCH_NONE,
    MISMATCH_THREAD,
    MISMATCH_FRAME,
    MISMATCH_DICT,
    MISMATCH_INTERPRETER
};

/* What the probes and the tracer both know of one program in one process. */
struct shared_target {
    struct layout layout;
    __u64 runtime, none;        /* _PyRuntime and None */
    __u64 code_start, code_end; /* the interpreter's own */

    __u64 hits, cost_ns, lost;
    __u64 idle_cost_ns; /* of loader steps that were called for something other than a load */
    __u8 import_fits, search_fits, failed_checks, mismatch;
};

/* The strings that the probes recognise. The tracer fills a map with their spellings. */
enum word {
    WORD_OTHER,
    WORD_IMPORTLIB_FILE,
    WORD_MODULE_CODE,
    WORD_ENTER,
    WORD_EXIT,
    WORD_LOCK_CALLBACK,
    WORD_FIND_SPEC,
    WORD_FIND_AND_LOAD,
    WORD_FIND_AND_LOAD_UNLOCKED,
    WORD_LOAD_LAZY_SUBMODULE,
    WORD_LOAD_UNLOCKED,
    WORD_HANDLE_FROMLIST,
    WORD_GCD_IMPORT,
    WORD_CALL_WITH_FRAMES_REMOVED,
    WORD_LOAD_MODULE,
    WORD_EXEC_MODULE,
    WORD_GET_DATA,
    WORD_DUNDER_IMPORT,
    WORD_IMPORT_MODULE,
    WORD_RELOAD,
    WORD_DUNDER_NAME,
    WORD_DUNDER_PACKAGE,
    WORD_DUNDER_SPEC,
    WORD_DUNDER_PATH,
    WORD_NAME,
    WORD_LOADER,
    WORD_ORIGIN,
    WORD_SEARCH_LOCATIONS,
    WORD_NONE_TYPE,
    WORD_IMPORT_ERROR,
    WORD_SYNTAX_ERROR
};

/* Padded with NULs. A longer string is known by its start. */
struct spelling {
    char text[32];
};

enum record_kind {
    RECORD_IMPORT,
    RECORD_RETURN,
    RECORD_FINDER,
    RECORD_FINDER_END,
    RECORD_LOAD_END,
    RECORD_STEP,
    RECORD_SYSCALL,
    RECORD_LINES, /* the line table for the site of the thread's next record */
    RECORD_FORK,
    RECORD_EXEC
};

enum record_flag {
    FLAG_SITE = 1 << 0,         /* the site's fields are filled in */
    FLAG_FAILED = 1 << 1,       /* the call raised; the load left nothing in sys.modules */
    FLAG_SUCCEEDED = 1 << 2,    /* the finder found it; the load left it in sys.modules */
    FLAG_FIRST = 1 << 3,        /* no finder of this search has answered yet */
    FLAG_LOADING = 1 << 4,      /* the search is the start of a load */
    FLAG_FROMLIST = 1 << 5,     /* the load is for a name in a fromlist */
    FLAG_PACKAGE = 1 << 6,      /* the spec, or the module that imports, is a package's */
    FLAG_BAD_PACKAGE = 1 << 7,  /* __package__ is not a string */
    FLAG_INCOMPLETE = 1 << 8,   /* the fromlist did not fit */
    FLAG_EXEC_MODULE = 1 << 9,  /* a loader's exec_module, not its load_module, runs the body */
    FLAG_DUNDER_NAME = 1 << 10, /* FIELD_PACKAGE came from __name__ */
    FLAG_DUNDER_SPEC = 1 << 11, /* FIELD_PACKAGE is __spec__.name */
    FLAG_VFORK = 1 << 12        /* the child runs in its parent's memory until it execs */
};

/* For `within`. */
enum {
    WITHIN_NOTHING,
    WITHIN_UNKNOWN
};

/* Pieces of text follow it, or for RECORD_LINES the start of the table. */
struct record {
    __u64 time_ns;
    __u64 lost;     /* how many of this target's records have been dropped so far */
    __u64 greenlet; /* the same for all records from one Python stack; 0 if it has no frames */
    __u64 stack_pointer, frame; /* together they pair a call with its return */
    __u64 search;               /* the frame that called _find_spec */
    __u64 within;               /* `search` of the innermost search or load around this record */
    __u64 site_frame;
    __s64 value;       /* level; point; system call's result; child's pid; first line */
    __u32 target;      /* for RECORD_FORK and RECORD_EXEC, the pid */
    __u32 thread;      /* in the tracer's PID namespace, like every pid here */
    __u32 cost_ns;     /* of the probe; for RECORD_SYSCALL, of the call */
    __u32 number;      /* the site's instruction, in code units; the system call's number */
    __u32 length;      /* of what follows */
    __u32 interpreter; /* its id, where `within` is filled in */
    __u16 flags;
    __u8 kind, via;
};

enum field {
    FIELD_NAME,
    FIELD_ASKED,   /* the module whose import led to this load */
    FIELD_WRITTEN, /* what import_module was given */
    FIELD_PACKAGE,
    FIELD_IMPORTER,
    FIELD_FILE,
    FIELD_FUNCTION,
    FIELD_TYPE, /* of the finder or the loader */
    FIELD_PATH,
    FIELD_ERROR,
    FIELD_MESSAGE,
    FIELD_ERROR_NAME,
    FIELD_FROMLIST, /* one piece for each name */
    FIELD_COUNT
};

enum {
    PIECE_MOST_BYTES = 1024,
    PIECE_BYTES_AT = 8, /* as `width`: the piece is the address of a C string that was paged out */
    PIECE_CUT = 0x80,   /* in `width` */
    RECORD_MOST_TEXT = 5120
};

/* `length` bytes follow it. */
struct piece {
    __u8 field;
    __u8 width; /* an enum text_layout */
    __u16 length;
};

#endif

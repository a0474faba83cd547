/* The vocabulary of the trace format, shared by its writer and its reader. */
#ifndef IMPORTTRACE_TRACE_SCHEMA_H
#define IMPORTTRACE_TRACE_SCHEMA_H

#define TRACE_FORMAT 1

#define META_HEADER "importtrace"
#define META_PATH "importtrace_path"
#define META_NOTE "importtrace_note"
#define META_UNCAUGHT "importtrace_uncaught"
#define META_END "importtrace_end"
#define META_THREAD_NAME "thread_name"
#define META_PROCESS_NAME "process_name"

/* Kernel thread ids stay below this, so tracks that are not threads start here. */
#define FIRST_SYNTHETIC_TRACK (1 << 30)

enum category {
    CATEGORY_IMPORT,
    CATEGORY_RESOLVE,
    CATEGORY_MODULE,
    CATEGORY_FINDER,
    CATEGORY_LOADER,
    CATEGORY_LOCK,
    CATEGORY_GC,
    CATEGORY_STARTUP,
    CATEGORY_EFFECT,
    CATEGORY_LAZY,
    CATEGORY_REPEAT,
    CATEGORY_SYSCALL,
    CATEGORY_COUNT
};

extern const char *const category_names[CATEGORY_COUNT];

#endif

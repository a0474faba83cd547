/* The vocabulary of the trace format, for both recorders, the reader and the page. To extend it,
 * add a row here and describe it in docs/trace-format.md; tests hold the two together.
 *
 * The probes include this file, so it includes nothing. */
#ifndef IMPORTTRACE_TRACE_SCHEMA_H
#define IMPORTTRACE_TRACE_SCHEMA_H

#define TRACE_FORMAT 2

/* The header's name, as a literal for those who tell a trace by its first bytes. */
#define META_HEADER "importtrace"

/* Kernel thread ids stay below this, so tracks that are not threads start here. */
#define FIRST_SYNTHETIC_TRACK (1 << 30)

/* Stands for text that a trace does not keep. */
#define REDACTED "…"

/* The `cat` of a span or an instant: CATEGORY_IMPORT and so on. */
#define TRACE_CATEGORIES(X)                                                                        \
    X(IMPORT, "import")                                                                            \
    X(RESOLVE, "resolve")                                                                          \
    X(MODULE, "module")                                                                            \
    X(FINDER, "finder")                                                                            \
    X(LOADER, "loader")                                                                            \
    X(LOCK, "lock")                                                                                \
    X(GC, "gc")                                                                                    \
    X(STARTUP, "startup")                                                                          \
    X(EFFECT, "effect")                                                                            \
    X(LAZY, "lazy")                                                                                \
    X(LINES, "lines")                                                                              \
    X(MARK, "mark")                                                                                \
    X(REGISTERED, "registered")                                                                    \
    X(REPEAT, "repeat")                                                                            \
    X(SYSCALL, "syscall")

/* The `name` of a metadata event: METADATA_HEADER and so on. */
#define TRACE_METADATA(X)                                                                          \
    X(HEADER, META_HEADER)                                                                         \
    X(PATH, "importtrace_path")                                                                    \
    X(NOTE, "importtrace_note")                                                                    \
    X(UNCAUGHT, "importtrace_uncaught")                                                            \
    X(REPORTED, "importtrace_reported")                                                            \
    X(WARNING, "importtrace_warning")                                                              \
    X(FORK, "importtrace_fork")                                                                    \
    X(CHILD, "importtrace_child")                                                                  \
    X(USE, "importtrace_use")                                                                      \
    X(RUN, "importtrace_run")                                                                      \
    X(END, "importtrace_end")                                                                      \
    X(THREAD_NAME, "thread_name")                                                                  \
    X(PROCESS_NAME, "process_name")

/* The members of `args`: KEY_ALSO and so on. After the name comes each type that the key has (TEXT,
 * NUMBER, FLAG or LIST), with the categories and metadata events that carry it so. */
#define TRACE_KEYS(X)                                                                              \
    X(ALIAS_OF, "alias_of", TEXT(REGISTERED))                                                      \
    X(ALREADY_LOADED, "already_loaded", FLAG(LAZY))                                                \
    X(ALSO, "also", LIST(FINDER))                                                                  \
    X(ARGV, "argv", LIST(HEADER))                                                                  \
    X(ATTACHED, "attached", FLAG(HEADER))                                                          \
    X(AUDIT, "audit", FLAG(HEADER))                                                                \
    X(BASE, "base", TEXT(RESOLVE))                                                                 \
    X(BINDING, "binding", NUMBER(IMPORT, USE))                                                     \
    X(BINDS, "binds", LIST(IMPORT))                                                                \
    X(BYTECODE, "bytecode", TEXT(MODULE))                                                          \
    X(BYTECODE_SAVED, "bytecode_saved", FLAG(MODULE))                                              \
    X(CALLEES, "callees", LIST(LOADER, LINES))                                                     \
    X(CALLERS, "callers", LIST(IMPORT, MODULE, UNCAUGHT, REPORTED))                                \
    X(CHILD_PID, "child_pid", NUMBER(FORK, CHILD, NOTE))                                           \
    X(COLLECTED, "collected", NUMBER(GC))                                                          \
    X(COMMAND, "command", TEXT(RUN))                                                               \
    X(COMPILE_US, "compile_us", NUMBER(MODULE))                                                    \
    X(COST_US, "cost_us", NUMBER(NOTE))                                                            \
    X(COUNT, "count", NUMBER(REPEAT, NOTE, RUN, FORK))                                             \
    X(CPU_US, "cpu_us", NUMBER(MODULE))                                                            \
    X(CWD, "cwd", TEXT(HEADER, PATH))                                                              \
    X(DECLARED_FILE, "declared_file", TEXT(IMPORT))                                                \
    X(DECLARED_IMPORTER, "declared_importer", TEXT(IMPORT))                                        \
    X(DECLARED_LINE, "declared_line", NUMBER(IMPORT))                                              \
    X(DETAIL, "detail", TEXT(HEADER))                                                              \
    X(DURING, "during", TEXT(REPEAT, USE))                                                         \
    X(ENTRY, "entry", TEXT(FINDER, MODULE))                                                        \
    X(ERROR, "error", TEXT(IMPORT, MODULE, FINDER, LOADER, UNCAUGHT, REPORTED, REPEAT, WARNING))   \
    X(ERROR_LINE, "error_line", NUMBER(IMPORT, MODULE, UNCAUGHT, REPORTED))                        \
    X(ERROR_NAME, "error_name", TEXT(IMPORT, MODULE, UNCAUGHT, REPORTED))                          \
    X(ERROR_PATH, "error_path", TEXT(IMPORT, MODULE, UNCAUGHT, REPORTED))                          \
    X(EXECUTABLE, "executable", TEXT(CHILD, HEADER))                                               \
    X(FEEDS, "feeds", NUMBER(USE))                                                                 \
    X(FILE, "file", TEXT(LOADER, LINES, IMPORT, EFFECT, LAZY, REPEAT, USE, WARNING))               \
    X(FORKED, "forked", FLAG(HEADER))                                                              \
    X(FORMAT, "format", NUMBER(HEADER))                                                            \
    X(FOR_COMPILER, "for_compiler", FLAG(IMPORT))                                                  \
    X(FOUND, "found", FLAG(FINDER))                                                                \
    X(FREE_THREADED, "free_threaded", FLAG(HEADER))                                                \
    X(FROMLIST, "fromlist", LIST(IMPORT, LAZY))                                                    \
    X(FUNCTION, "function", TEXT(IMPORT, EFFECT, LAZY, REPEAT))                                    \
    X(GENERATION, "generation", NUMBER(GC))                                                        \
    X(GUARDED, "guarded", FLAG(CHILD, IMPORT))                                                     \
    X(HITS, "hits", TEXT(HEADER))                                                                  \
    X(HOLDER, "holder", NUMBER(LOCK))                                                              \
    X(HOST_PID, "host_pid", NUMBER(HEADER))                                                        \
    X(IDENTITY, "identity", TEXT(FORK, CHILD, HEADER))                                             \
    X(IMPORTER, "importer", TEXT(IMPORT, EFFECT, LAZY, REPEAT))                                    \
    X(INHERITED, "inherited", FLAG(ANY_SPAN))                                                      \
    X(INTERPRETER, "interpreter", NUMBER(IMPORT, MODULE, REGISTERED))                              \
    X(INTERRUPTED, "interrupted", FLAG(RUN))                                                       \
    X(KIND, "kind", TEXT(MODULE, EFFECT, NOTE))                                                    \
    X(LABELS, "labels", LIST(HEADER))                                                              \
    X(LEGACY, "legacy", FLAG(FINDER))                                                              \
    X(LEVEL, "level", NUMBER(IMPORT, RESOLVE, LAZY))                                               \
    X(LIFETIME_US, "lifetime_us", NUMBER(RUN))                                                     \
    X(LINE, "line", NUMBER(IMPORT, EFFECT, LAZY, REPEAT, USE, WARNING))                            \
    X(LINES, "lines", LIST(LOADER, LINES), FLAG(HEADER))                                           \
    X(LOADER, "loader", TEXT(MODULE, LOADER))                                                      \
    X(MADE_SOCKET, "made_socket", FLAG(MODULE))                                                    \
    X(MAIN, "main", TEXT(CHILD, PATH))                                                             \
    X(MEMORY_KB, "memory_kb", NUMBER(MODULE))                                                      \
    X(MENTIONS, "mentions", LIST(USE))                                                             \
    X(MESSAGE, "message", TEXT(IMPORT, MODULE, NOTE, UNCAUGHT, REPORTED, WARNING))                 \
    X(MISSING, "missing", LIST(IMPORT))                                                            \
    X(MODULE, "module", TEXT(CHILD, FINDER, LOADER, USE))                                          \
    X(NAME, "name", TEXT(THREAD_NAME, PROCESS_NAME, USE))                                          \
    X(NAMESPACE_PID, "namespace_pid", NUMBER(HEADER))                                              \
    X(ORIGIN, "origin", TEXT(MODULE, REGISTERED))                                                  \
    X(PACKAGE, "package", TEXT(RESOLVE), FLAG(MODULE))                                             \
    X(PARENT_IDENTITY, "parent_identity", TEXT(HEADER))                                            \
    X(PARENT_PID, "parent_pid", NUMBER(HEADER))                                                    \
    X(PARTIAL, "partial", FLAG(IMPORT))                                                            \
    X(PATH, "path", TEXT(LOADER, STARTUP, SYSCALL), LIST(PATH))                                    \
    X(PORTION, "portion", FLAG(FINDER))                                                            \
    X(PRELOADED, "preloaded", LIST(HEADER))                                                        \
    X(PYTHON, "python", TEXT(HEADER))                                                              \
    X(QUEUED_US, "queued_us", NUMBER(IMPORT, MODULE, STARTUP))                                     \
    X(RAN, "ran", FLAG(REPEAT))                                                                    \
    X(READS, "reads", LIST(USE))                                                                   \
    X(REASON, "reason", TEXT(CHILD, RESOLVE, END, USE))                                            \
    X(RECORDER, "recorder", TEXT(HEADER))                                                          \
    X(REDACTED, "redacted", FLAG(HEADER))                                                          \
    X(REFERENCES, "references", LIST(MODULE))                                                      \
    X(REGISTERED_BY, "registered_by", TEXT(REGISTERED))                                            \
    X(RELATIVE, "relative", TEXT(IMPORT))                                                          \
    X(RESULT, "result", TEXT(IMPORT, RESOLVE, MODULE), NUMBER(SYSCALL))                            \
    X(ROLE, "role", TEXT(FINDER))                                                                  \
    X(RUNS_PYTHON, "runs_python", FLAG(END))                                                       \
    X(SEARCH_ONLY, "search_only", FLAG(REPEAT))                                                    \
    X(SIGNAL, "signal", NUMBER(CHILD, RUN))                                                        \
    X(SOURCE, "source", TEXT(RESOLVE))                                                             \
    X(START_TIME, "start_time", NUMBER(HEADER))                                                    \
    X(STATUS, "status", NUMBER(RUN, END))                                                          \
    X(STDLIB, "stdlib", TEXT(HEADER))                                                              \
    X(STDLIB_MODULES, "stdlib_modules", LIST(HEADER))                                              \
    X(STEP, "step", TEXT(MODULE))                                                                  \
    X(SUBMODULES, "submodules", LIST(IMPORT))                                                      \
    X(TARGET, "target", TEXT(CHILD, EFFECT, END))                                                  \
    X(TOTAL_US, "total_us", NUMBER(REPEAT))                                                        \
    X(TRACEPARENT, "traceparent", TEXT(HEADER))                                                    \
    X(UNEXPORTED, "unexported", LIST(USE))                                                         \
    X(UNPICKLING, "unpickling", TEXT(IMPORT))                                                      \
    X(UNPICKLING_FAILS, "unpickling_fails", FLAG(IMPORT))                                          \
    X(UNSURE, "unsure", LIST(USE))                                                                 \
    X(USES, "uses", FLAG(HEADER))                                                                  \
    X(VERSION, "version", TEXT(HEADER))                                                            \
    X(VIA, "via", TEXT(IMPORT, REPEAT))                                                            \
    X(WRAPPED, "wrapped", FLAG(CHILD, RUN))                                                        \
    X(WRITTEN, "written", TEXT(IMPORT, LAZY))

/* The enumerated values. Each is a string constant with one address, so a recorder may compare them
 * with ==. Text that was read from a trace is a copy: use arg_is. */
#define TRACE_VALUES(X)                                                                            \
    /* `recorder` of the header; the reader gives the last to a log */                             \
    X(RECORDER_HOOK, "hook")                                                                       \
    X(RECORDER_EBPF, "ebpf")                                                                       \
    X(RECORDER_IMPORTTIME, "importtime")                                                           \
    /* `detail` of the header */                                                                   \
    X(DETAIL_FULL, "full")                                                                         \
    X(DETAIL_MODULES, "modules")                                                                   \
    /* `hits` of the header */                                                                     \
    X(HITS_COUNTED, "counted")                                                                     \
    X(HITS_ALL, "all")                                                                             \
    X(HITS_NONE, "none")                                                                           \
    /* `kind` of a note */                                                                         \
    X(NOTE_LOST_EVENTS, "lost-events")                                                             \
    X(NOTE_GOVERNOR, "governor")                                                                   \
    X(NOTE_PROBE_COST, "probe-cost")                                                               \
    X(NOTE_LOST_CHILD, "lost-child")                                                               \
    X(NOTE_BLIND_SPOT, "blind-spot")                                                               \
    /* `reason` of the end */                                                                      \
    X(END_EXIT, "exit")                                                                            \
    X(END_EXEC, "exec")                                                                            \
    X(END_STOP, "stop")                                                                            \
    X(END_DETACH, "detach")                                                                        \
    X(END_WRITE_FAILED, "write-failed")                                                            \
    X(END_SIZE_LIMIT, "size-limit")                                                                \
    /* `result` of an import or a module */                                                        \
    X(RESULT_HIT, "hit")                                                                           \
    X(RESULT_LOADED, "loaded")                                                                     \
    X(RESULT_FAILED, "failed")                                                                     \
    X(RESULT_NOT_FOUND, "not_found")                                                               \
    X(RESULT_RAISED, "raised")                                                                     \
    /* `relative` of an import */                                                                  \
    X(RELATIVE_FOUND, "found")                                                                     \
    X(RELATIVE_MISSED, "missed")                                                                   \
    X(RELATIVE_MARKED, "marked")                                                                   \
    X(RELATIVE_SKIPPED, "skipped")                                                                 \
    /* `source` of a resolve */                                                                    \
    X(SOURCE_PACKAGE, "__package__")                                                               \
    X(SOURCE_SPEC, "__spec__")                                                                     \
    X(SOURCE_NAME, "__name__")                                                                     \
    X(SOURCE_ARGUMENT, "argument")                                                                 \
    /* `reason` of a resolve */                                                                    \
    X(REASON_NO_PARENT, "no-parent")                                                               \
    X(REASON_BEYOND_TOP_LEVEL, "beyond-top-level")                                                 \
    X(REASON_BAD_PACKAGE, "bad-package")                                                           \
    /* `reason` of a child */                                                                      \
    X(REASON_NO_SITE, "no-site")                                                                   \
    X(REASON_ISOLATED, "isolated")                                                                 \
    X(REASON_NO_VARIABLES, "no-variables")                                                         \
    X(REASON_NO_SWITCH, "no-switch")                                                               \
    X(REASON_SWITCHED_OFF, "switched-off")                                                         \
    X(REASON_ELSEWHERE, "elsewhere")                                                               \
    /* `step` of a module */                                                                       \
    X(STEP_HEAD, "head")                                                                           \
    X(STEP_TAIL, "tail")                                                                           \
    X(STEP_FROMLIST, "fromlist")                                                                   \
    /* `kind` of a module */                                                                       \
    X(KIND_SOURCE, "source")                                                                       \
    X(KIND_BYTECODE, "bytecode")                                                                   \
    X(KIND_EXTENSION, "extension")                                                                 \
    X(KIND_BUILTIN, "builtin")                                                                     \
    X(KIND_FROZEN, "frozen")                                                                       \
    X(KIND_NAMESPACE, "namespace")                                                                 \
    X(KIND_ZIP, "zip")                                                                             \
    X(KIND_CUSTOM, "custom")                                                                       \
    /* `bytecode` of a module */                                                                   \
    X(BYTECODE_FRESH, "fresh")                                                                     \
    X(BYTECODE_STALE, "stale")                                                                     \
    X(BYTECODE_MISSING, "missing")                                                                 \
    X(BYTECODE_UNWRITABLE, "unwritable")                                                           \
    /* `role` of a finder */                                                                       \
    X(ROLE_META, "meta")                                                                           \
    X(ROLE_HOOK, "hook")                                                                           \
    X(ROLE_ENTRY, "entry")                                                                         \
    /* the name of a loader span */                                                                \
    X(LOADER_CREATE_MODULE, "create_module")                                                       \
    X(LOADER_EXEC_MODULE, "exec_module")                                                           \
    X(LOADER_LOAD_MODULE, "load_module")                                                           \
    X(LOADER_READ, "read")                                                                         \
    X(LOADER_UNMARSHAL, "unmarshal")                                                               \
    X(LOADER_COMPILE, "compile")                                                                   \
    X(LOADER_WRITE, "write")                                                                       \
    X(LOADER_EXTENSION, "extension")                                                               \
    X(LOADER_BODY, "body")                                                                         \
    /* the name of a mark */                                                                       \
    X(MARK_READY, "ready")                                                                         \
    /* `kind` of an effect */                                                                      \
    X(EFFECT_SUBPROCESS, "subprocess")                                                             \
    X(EFFECT_SOCKET, "socket")                                                                     \
    X(EFFECT_DNS, "dns")                                                                           \
    X(EFFECT_THREAD, "thread")                                                                     \
    X(EFFECT_DLOPEN, "dlopen")                                                                     \
    X(EFFECT_FILE, "file")

/* The values of `via`. They are numbered, since the probes send them: VIA_STATEMENT and so on. */
#define TRACE_VIAS(X)                                                                              \
    X(STATEMENT, "statement")                                                                      \
    X(DUNDER_IMPORT, "__import__")                                                                 \
    X(IMPORT_MODULE, "import_module")                                                              \
    X(RELOAD, "reload")                                                                            \
    X(C, "c")                                                                                      \
    X(LAZY, "lazy")

#define AS_CATEGORY(id, name) CATEGORY_##id,
#define AS_METADATA(id, name) METADATA_##id,
#define AS_KEY(id, name, ...) KEY_##id,
#define AS_VIA(id, name) VIA_##id,
#define AS_DECLARATION(id, text) extern const char(id)[sizeof(text)];

enum category {
    TRACE_CATEGORIES(AS_CATEGORY) CATEGORY_COUNT
};

enum metadata_kind {
    TRACE_METADATA(AS_METADATA) METADATA_COUNT
};

enum key {
    TRACE_KEYS(AS_KEY) KNOWN_KEYS
};

enum via {
    VIA_UNKNOWN, /* its name is NULL */
    TRACE_VIAS(AS_VIA) VIA_COUNT
};

TRACE_VALUES(AS_DECLARATION)

extern const char *const category_names[CATEGORY_COUNT];
extern const char *const metadata_names[METADATA_COUNT];
extern const char *const key_names[KNOWN_KEYS];
extern const char *const via_names[VIA_COUNT];

/* The index of a name, which need not end in NUL, in one of those lists. `count` if it is not
 * there. */
unsigned schema_find(const char *const *names, unsigned count, const char *name, unsigned length);

/* The `kind` of a module whose loader has this type: KIND_CUSTOM unless it is one of Python's. */
const char *kind_of_loader(const char *type_name);

#endif

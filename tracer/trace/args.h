/* The `args` of an event. docs/trace-format.md says what each key means. */
#ifndef IMPORTTRACE_TRACE_ARGS_H
#define IMPORTTRACE_TRACE_ARGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum key {
    KEY_ALSO,
    KEY_ARGV,
    KEY_AUDIT,
    KEY_BASE,
    KEY_BYTECODE,
    KEY_BYTECODE_SAVED,
    KEY_COLLECTED,
    KEY_COST_US,
    KEY_COUNT,
    KEY_CPU_US,
    KEY_CWD,
    KEY_DECLARED_FILE,
    KEY_DECLARED_IMPORTER,
    KEY_DECLARED_LINE,
    KEY_DURING,
    KEY_ENTRY,
    KEY_ERROR,
    KEY_ERROR_LINE,
    KEY_ERROR_NAME,
    KEY_ERROR_PATH,
    KEY_EXECUTABLE,
    KEY_FILE,
    KEY_FORKED,
    KEY_FORMAT,
    KEY_FOUND,
    KEY_FREE_THREADED,
    KEY_FROMLIST,
    KEY_FUNCTION,
    KEY_GENERATION,
    KEY_HITS,
    KEY_IMPORTER,
    KEY_INHERITED,
    KEY_INTERPRETER,
    KEY_KIND,
    KEY_LEGACY,
    KEY_LEVEL,
    KEY_LINE,
    KEY_LOADER,
    KEY_MAIN,
    KEY_MEMORY_KB,
    KEY_MESSAGE,
    KEY_MISSING,
    KEY_MODULE,
    KEY_NAME,
    KEY_ORIGIN,
    KEY_PACKAGE,
    KEY_PARENT_PID,
    KEY_PARTIAL,
    KEY_PATH,
    KEY_PORTION,
    KEY_PRELOADED,
    KEY_PYTHON,
    KEY_REASON,
    KEY_RECORDER,
    KEY_REFERENCES,
    KEY_RESULT,
    KEY_ROLE,
    KEY_SOURCE,
    KEY_START_TIME,
    KEY_STDLIB,
    KEY_STDLIB_MODULES,
    KEY_STEP,
    KEY_SUBMODULES,
    KEY_TARGET,
    KEY_VERSION,
    KEY_VIA,
    KEY_WRITTEN,
    KNOWN_KEYS
};

extern const char *const key_names[KNOWN_KEYS];

struct string_list {
    size_t count;
    const char *items[];
};

enum arg_type {
    ARG_TEXT,
    ARG_NUMBER,
    ARG_FLAG,
    ARG_LIST
};

/* Packed, since these are a quarter of a large trace's memory. */
struct __attribute__((packed)) arg {
    uint8_t key;  /* an enum key */
    uint8_t type; /* an enum arg_type */
    union {
        const char *text;
        double number;
        bool flag;
        const struct string_list *list;
    };
};

struct args {
    uint8_t count;
    struct arg items[];
};

/* `args` may be NULL. A key that is absent or of another type gives NULL, 0, false or an empty
 * list. Strings are interned: within one trace, equal strings are equal pointers. */
const struct arg *arg_find(const struct args *args, enum key key);
const char *arg_text(const struct args *args, enum key key);
const char *arg_text_or(const struct args *args, enum key key, const char *otherwise);
bool arg_is(const struct args *args, enum key key, const char *text);
bool arg_flag(const struct args *args, enum key key);
const struct string_list *arg_list(const struct args *args, enum key key);

/* Rounded, and kept within 2^37 of zero so that no sum over a trace overflows. */
int64_t arg_number(const struct args *args, enum key key);

bool string_list_has(const struct string_list *list, const char *text);

#endif

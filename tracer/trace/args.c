#include "trace/args.h"

#include <math.h>
#include <string.h>

const char *const key_names[KNOWN_KEYS] = {
    [KEY_ALSO] = "also",
    [KEY_ARGV] = "argv",
    [KEY_AUDIT] = "audit",
    [KEY_BASE] = "base",
    [KEY_BYTECODE] = "bytecode",
    [KEY_BYTECODE_SAVED] = "bytecode_saved",
    [KEY_COLLECTED] = "collected",
    [KEY_COST_US] = "cost_us",
    [KEY_COUNT] = "count",
    [KEY_CPU_US] = "cpu_us",
    [KEY_CWD] = "cwd",
    [KEY_DECLARED_FILE] = "declared_file",
    [KEY_DECLARED_IMPORTER] = "declared_importer",
    [KEY_DECLARED_LINE] = "declared_line",
    [KEY_DURING] = "during",
    [KEY_ENTRY] = "entry",
    [KEY_ERROR] = "error",
    [KEY_ERROR_LINE] = "error_line",
    [KEY_ERROR_NAME] = "error_name",
    [KEY_ERROR_PATH] = "error_path",
    [KEY_EXECUTABLE] = "executable",
    [KEY_FILE] = "file",
    [KEY_FORKED] = "forked",
    [KEY_FORMAT] = "format",
    [KEY_FOUND] = "found",
    [KEY_FREE_THREADED] = "free_threaded",
    [KEY_FROMLIST] = "fromlist",
    [KEY_FUNCTION] = "function",
    [KEY_GENERATION] = "generation",
    [KEY_HITS] = "hits",
    [KEY_IMPORTER] = "importer",
    [KEY_INHERITED] = "inherited",
    [KEY_INTERPRETER] = "interpreter",
    [KEY_KIND] = "kind",
    [KEY_LEGACY] = "legacy",
    [KEY_LEVEL] = "level",
    [KEY_LINE] = "line",
    [KEY_LOADER] = "loader",
    [KEY_MAIN] = "main",
    [KEY_MEMORY_KB] = "memory_kb",
    [KEY_MESSAGE] = "message",
    [KEY_MISSING] = "missing",
    [KEY_MODULE] = "module",
    [KEY_NAME] = "name",
    [KEY_ORIGIN] = "origin",
    [KEY_PACKAGE] = "package",
    [KEY_PARENT_PID] = "parent_pid",
    [KEY_PARTIAL] = "partial",
    [KEY_PATH] = "path",
    [KEY_PORTION] = "portion",
    [KEY_PRELOADED] = "preloaded",
    [KEY_PYTHON] = "python",
    [KEY_REASON] = "reason",
    [KEY_RECORDER] = "recorder",
    [KEY_REFERENCES] = "references",
    [KEY_RESULT] = "result",
    [KEY_ROLE] = "role",
    [KEY_SOURCE] = "source",
    [KEY_START_TIME] = "start_time",
    [KEY_STDLIB] = "stdlib",
    [KEY_STDLIB_MODULES] = "stdlib_modules",
    [KEY_STEP] = "step",
    [KEY_SUBMODULES] = "submodules",
    [KEY_TARGET] = "target",
    [KEY_VERSION] = "version",
    [KEY_VIA] = "via",
    [KEY_WRITTEN] = "written",
};

const struct arg *arg_find(const struct args *args, enum key key)
{
    for (size_t i = 0; args && i < args->count; i++)
        if (args->items[i].key == key)
            return &args->items[i];
    return NULL;
}

const char *arg_text_or(const struct args *args, enum key key, const char *otherwise)
{
    const struct arg *arg = arg_find(args, key);
    return arg && arg->type == ARG_TEXT ? arg->text : otherwise;
}

const char *arg_text(const struct args *args, enum key key)
{
    return arg_text_or(args, key, NULL);
}

bool arg_is(const struct args *args, enum key key, const char *text)
{
    const char *value = arg_text(args, key);
    return value && strcmp(value, text) == 0;
}

bool arg_flag(const struct args *args, enum key key)
{
    const struct arg *arg = arg_find(args, key);
    return arg && arg->type == ARG_FLAG && arg->flag;
}

const struct string_list *arg_list(const struct args *args, enum key key)
{
    static const struct string_list empty;
    const struct arg *arg = arg_find(args, key);
    return arg && arg->type == ARG_LIST ? arg->list : &empty;
}

int64_t arg_number(const struct args *args, enum key key)
{
    const struct arg *arg = arg_find(args, key);
    return arg && arg->type == ARG_NUMBER ? llround(fmax(-0x1p37, fmin(arg->number, 0x1p37))) : 0;
}

bool string_list_has(const struct string_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

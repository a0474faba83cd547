#include "trace/schema.h"

const char *const category_names[CATEGORY_COUNT] = {
    [CATEGORY_IMPORT] = "import", [CATEGORY_RESOLVE] = "resolve", [CATEGORY_MODULE] = "module",
    [CATEGORY_FINDER] = "finder", [CATEGORY_LOADER] = "loader",   [CATEGORY_LOCK] = "lock",
    [CATEGORY_GC] = "gc",         [CATEGORY_STARTUP] = "startup", [CATEGORY_EFFECT] = "effect",
    [CATEGORY_LAZY] = "lazy",     [CATEGORY_REPEAT] = "repeat",   [CATEGORY_SYSCALL] = "syscall",
};

#include "analysis/owner.h"

#include <string.h>

const char *const owner_names[OWNER_COUNT] = {"unknown", "user", "installed", "stdlib"};

/* pip puts the scripts that it generates beside the interpreter. */
static const char *installed_relative(const struct process *process, const char *file)
{
    const char *executable = arg_text_or(process->header, KEY_EXECUTABLE, "");
    const char *slash = strrchr(executable, '/');
    size_t length = slash ? (size_t)(slash + 1 - executable) : 0;
    if (length && strncmp(file, executable, length) == 0 && !strchr(file + length, '/'))
        return file + length;
    return below_site_packages(file);
}

const char *library_relative(const struct process *process, const char *file)
{
    const char *rest = installed_relative(process, file);
    return rest ? rest : path_below(arg_text(process->header, KEY_STDLIB), file);
}

bool is_importlib_file(const char *file)
{
    return text_after(file, "<frozen importlib._bootstrap") ||
           text_after(file, "<frozen zipimport");
}

static bool has_stdlib_name(const struct process *process, const char *module)
{
    const struct string_list *names = arg_list(process->header, KEY_STDLIB_MODULES);
    size_t length = strcspn(module, ".");
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i][0] == module[0] && strncmp(names->items[i], module, length) == 0 &&
            !names->items[i][length])
            return true;
    return false;
}

enum owner owner_of(const struct process *process, const char *module, const char *file)
{
    if (file && (text_after(file, "<frozen ") || strcmp(file, "frozen") == 0 ||
                 strcmp(file, "built-in") == 0))
        return OWNER_STDLIB;
    if (file && file[0] != '<') {
        if (installed_relative(process, file))
            return OWNER_INSTALLED;
        /* Of a module that never finished, only the folder that held it is known. */
        if (library_relative(process, file) || arg_is(process->header, KEY_STDLIB, file))
            return OWNER_STDLIB;
        if (arg_text(process->header, KEY_STDLIB) || !module || !has_stdlib_name(process, module))
            return OWNER_USER;
    }
    if (module && strcmp(module, "__main__") == 0)
        return OWNER_USER;
    return module && has_stdlib_name(process, module) ? OWNER_STDLIB : OWNER_UNKNOWN;
}

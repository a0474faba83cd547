#include "hook/children/handover.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "hook/children/arguments.h"
#include "hook/peek.h"
#include "hook/recorder.h"

#define VARIABLE "IMPORTTRACE_HANDOVER"

static PyObject *path_in_sys(const char *name)
{
    PyObject *text = PySys_GetObject(name);
    PyObject *bytes = is_string(text) ? PyUnicode_EncodeFSDefault(text) : NULL;
    PyErr_Clear();
    return bytes;
}

/* A recorder that is lent, or is in the user's own site folder, depends on variables. */
static bool recorder_is_installed(void)
{
    static const char anchor;
    Dl_info library;
    OWNED prefix = path_in_sys("prefix");
    if (!prefix || !dladdr(&anchor, &library) || getenv("PYTHONHOME") ||
        strncmp(library.dli_fname, PyBytes_AS_STRING(prefix), (size_t)PyBytes_GET_SIZE(prefix)) !=
            0)
        return false;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s000-importtrace.pth",
             (int)(basename(library.dli_fname) - library.dli_fname), library.dli_fname);
    return strstr(path, "-packages/000-") && access(path, R_OK) == 0;
}

/* The folder decides the virtual environment, and the file the version. */
static bool is_this_python(const char *path)
{
    OWNED executable = path_in_sys("executable");
    const char *own = executable ? PyBytes_AS_STRING(executable) : "";
    size_t folder = (size_t)(basename(own) - own);
    struct stat ours, theirs;
    return strncmp(own, path, folder) == 0 && basename(path) == path + folder &&
           stat(own, &ours) == 0 && stat(path, &theirs) == 0 && ours.st_ino == theirs.st_ino;
}

bool child_has_this_recorder(const struct python_start *start)
{
    return !start->is_guessed && !start->has_home && is_this_python(start->python) &&
           recorder_is_installed();
}

bool handover_is_safe(const struct python_start *start)
{
    return !start->is_launched && !start->wrapped && start->ignore_flag != REASON_NO_SITE &&
           child_has_this_recorder(start);
}

PyObject *handover_environment(const char **environment, bool as_list)
{
    const struct settings *settings = recorder_settings();
    char *setting;
    if (asprintf(&setting, VARIABLE "=%d%d%d%d%d %llu %zu:%s%s", settings->list_all_hits,
                 settings->modules_only, settings->audit, settings->uses, settings->lines,
                 (unsigned long long)settings->limit_bytes, strlen(settings->labels),
                 settings->labels, settings->destination) < 0)
        return NULL;
    PyObject *result = environment_with(environment, setting, as_list);
    free(setting);
    return result;
}

static bool parse(struct settings *settings, const char *value)
{
    enum {
        FLAGS = 5
    };
    if (strspn(value, "01") != FLAGS)
        return false;
    char *rest;
    uint64_t limit_bytes = strtoull(value + FLAGS, &rest, 10);
    size_t length = strtoul(rest, &rest, 10);
    if (*rest++ != ':' || length >= strlen(rest) || length >= PATH_MAX)
        return false;
    settings->list_all_hits = value[0] == '1';
    settings->modules_only = value[1] == '1';
    settings->audit = value[2] == '1';
    settings->uses = value[3] == '1';
    settings->lines = value[4] == '1';
    settings->limit_bytes = limit_bytes;
    snprintf(settings->labels, sizeof settings->labels, "%.*s", (int)length, rest);
    settings_set_destination(settings, rest + length);
    return true;
}

bool handover_take(struct settings *settings)
{
    const char *value = getenv(VARIABLE);
    if (!value)
        return false;
    bool taken = !getauxval(AT_SECURE) && parse(settings, value);
    environment_remove(VARIABLE);
    return taken;
}

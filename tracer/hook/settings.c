#include "hook/settings.h"

#include "hook/peek.h"
#include "trace/write/labels.h"

static bool environment_counts(void)
{
    PyObject *flags = PySys_GetObject("flags");
    OWNED ignored = flags ? PyObject_GetAttrString(flags, "ignore_environment") : NULL;
    PyErr_Clear();
    return !ignored || PyObject_Not(ignored) == 1;
}

/* Gives "1" for a bare -X option, and "" if neither it nor the variable is set. */
static void read_setting(const char *option, const char *variable, char value[PATH_MAX])
{
    PyObject *options = PySys_GetObject("_xoptions");
    PyObject *given =
        options && PyDict_Check(options) ? PyDict_GetItemString(options, option) : NULL;
    OWNED encoded = is_string(given) ? PyUnicode_EncodeFSDefault(given) : NULL;
    PyErr_Clear();
    const char *text = encoded ? PyBytes_AS_STRING(encoded) : given ? "1" : NULL;
    if (!text && environment_counts())
        text = getenv(variable);
    snprintf(value, PATH_MAX, "%s", text ? text : "");
}

static bool is_one_of(const char *value, const char *one, const char *other)
{
    return strcmp(value, one) == 0 || strcmp(value, other) == 0;
}

bool settings_set_limit(struct settings *settings, double megabytes)
{
    if (!(megabytes > 0 && megabytes < 1e12))
        return false;
    settings->limit_bytes = (uint64_t)(megabytes * 1024 * 1024);
    return true;
}

const char *settings_read(struct settings *settings)
{
    const char *problem = NULL;
    char value[PATH_MAX];

    read_setting("importtrace_hits", "IMPORTTRACE_HITS", value);
    settings->list_all_hits = strcmp(value, "all") == 0;
    if (*value && !is_one_of(value, "all", "counted"))
        problem = "IMPORTTRACE_HITS (-X importtrace_hits) must be `counted` or `all`";

    read_setting("importtrace_detail", "IMPORTTRACE_DETAIL", value);
    settings->modules_only = strcmp(value, DETAIL_MODULES) == 0;
    if (*value && !is_one_of(value, DETAIL_FULL, DETAIL_MODULES))
        problem = "IMPORTTRACE_DETAIL (-X importtrace_detail) must be `full` or `modules`";

    read_setting("importtrace_audit", "IMPORTTRACE_AUDIT", value);
    settings->audit = strcmp(value, "0") != 0;
    if (*value && !is_one_of(value, "0", "1"))
        problem = "IMPORTTRACE_AUDIT (-X importtrace_audit) must be 0 or 1";

    read_setting("importtrace_uses", "IMPORTTRACE_USES", value);
    settings->uses = strcmp(value, "1") == 0;
    if (*value && !is_one_of(value, "0", "1"))
        problem = "IMPORTTRACE_USES (-X importtrace_uses) must be 0 or 1";

    read_setting("importtrace_lines", "IMPORTTRACE_LINES", value);
    settings->lines = strcmp(value, "1") == 0;
    if (*value && !is_one_of(value, "0", "1"))
        problem = "IMPORTTRACE_LINES (-X importtrace_lines) must be 0 or 1";

    read_setting("importtrace_labels", LABELS_VARIABLE, settings->labels);
    if (!labels_are_valid(settings->labels))
        problem = LABELS_VARIABLE " (-X importtrace_labels) must be " LABELS_RULE;

    read_setting("importtrace_max_mb", "IMPORTTRACE_MAX_MB", value);
    settings_set_limit(settings, WRITER_DEFAULT_LIMIT_MB);
    if (*value && !settings_set_limit(settings, PyOS_string_to_double(value, NULL, NULL)))
        problem = "IMPORTTRACE_MAX_MB (-X importtrace_max_mb) must be a positive number";
    PyErr_Clear();
    return problem;
}

const char *settings_reconcile(struct settings *settings)
{
    if (!settings->lines || !settings->modules_only)
        return NULL;
    settings->modules_only = false;
    return "`lines` splits a loader's step, so the detail must be `full`";
}

void settings_set_destination(struct settings *settings, const char *path)
{
    char *out = settings->destination;
    size_t used = path[0] != '/' && getcwd(out, PATH_MAX - 1) ? strlen(out) : 0;
    if (used > 1)
        out[used++] = '/';
    /* A path too long to hold stays too long to open, and is reported then. */
    snprintf(out + used, PATH_MAX - used, "%s", path);
}

bool settings_read_destination(struct settings *settings)
{
    char value[PATH_MAX];
    read_setting("importtrace", "IMPORTTRACE", value);
    settings->name_file_at_exit = strcmp(value, "1") == 0;
    settings_set_destination(settings, settings->name_file_at_exit ? "" : value);
    return !is_one_of(value, "", "0");
}

#include "hook/children/loan.h"

#include "hook/children/arguments.h"

#define VARIABLE "IMPORTTRACE_LOAN"
#define PREFIX "PYTHONPATH="

static char loan[PATH_MAX];

void loan_take(void)
{
    const char *value = secure_getenv(VARIABLE);
    if (!value)
        return;
    snprintf(loan, sizeof loan, "%s", value);
    environment_remove(VARIABLE);
}

/* It ends with the command, which this process may outlive. */
static bool loan_lasts(void)
{
    return *loan && access(loan, X_OK) == 0;
}

PyObject *loan_lend(const char **environment, bool as_list)
{
    const char *theirs = "";
    for (const char **each = environment; each && *each && !*theirs; each++)
        if (strncmp(*each, PREFIX, strlen(PREFIX)) == 0)
            theirs = *each + strlen(PREFIX);
    char *setting;
    if (!loan_lasts() || strstr(theirs, loan) ||
        asprintf(&setting, PREFIX "%s%s%s", loan, *theirs ? ":" : "", theirs) < 0)
        return NULL;
    PyObject *result = environment_with(environment, setting, as_list);
    free(setting);
    return result;
}

PyObject *loan_pass_on(const char **environment, bool as_list)
{
    char setting[sizeof VARIABLE + sizeof loan];
    snprintf(setting, sizeof setting, VARIABLE "=%s", loan);
    return loan_lasts() ? environment_with(environment, setting, as_list) : NULL;
}

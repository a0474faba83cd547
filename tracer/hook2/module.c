/* The _importtrace extension for Python 2.7, which the site shim starts. */
#include "hook/warnings.h"
#include "hook2/hooks.h"
#include "hook2/imports.h"

#define MODULE_NAME "_importtrace"

static void start_tracing(struct settings *settings, const char *bad_setting)
{
    bool wanted_more = settings->uses || settings->lines;
    settings->audit = settings->uses = settings->lines = false;
    const char *problem =
        imports_watch() ? recorder_start(settings, CLAIM_IF_ENDED) : strerror(ENOMEM);
    if (problem) {
        warnings_show(true, "cannot write %s: %s; the program goes on untraced",
                      settings->destination, problem);
        return;
    }
    hooks_install_all();
    if (bad_setting)
        warnings_show(false, "%s; using the default", bad_setting);
    if (wanted_more)
        warnings_show(false, "--uses and --lines need Python 3; this process runs Python 2.7, and "
                             "is traced without them");
}

/* Never raises. */
static PyObject *boot(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    if (PyDict_DelItemString(PyImport_GetModuleDict(), MODULE_NAME) < 0)
        PyErr_Clear();
    struct settings settings = {0};
    if (!main_interpreter && settings_read_destination(&settings)) {
        main_interpreter = PyInterpreterState_Get();
        warnings_begin();
        const char *bad_setting = settings_read(&settings);
        start_tracing(&settings, bad_setting);
    }
    PyErr_Clear();
    Py_RETURN_NONE;
}

__attribute__((visibility("default"))) void init_importtrace(void)
{
    static PyMethodDef functions[] = {{"boot", boot, METH_NOARGS, NULL}, {0}};
    Py_InitModule3(MODULE_NAME, functions, "The recorder. `importtrace run` starts it.");
}

/* The _importtrace extension: what the .pth file and the importtrace package call. */
#include "hook/children/handover.h"
#include "hook/children/loan.h"
#include "hook/compat/exit_callback.h"
#include "hook/ending.h"
#include "hook/intercept/audit.h"
#include "hook/intercept/install.h"
#include "hook/lines/lines.h"
#include "hook/mark.h"
#include "hook/peek.h"
#include "hook/registered.h"
#include "hook/sub_interpreters.h"
#include "hook/uses/uses.h"
#include "hook/warnings.h"
#include "trace/write/labels.h"

#define MODULE_NAME "_importtrace"

/* The switches count once: after a stop, a new sub-interpreter's .pth must not start again. */
static bool switches_are_spent;

static const char *start_tracing(struct settings *settings, enum claim claim)
{
    settings->audit = settings->audit && audit_install();
    hooks_install(settings);
    const char *problem = recorder_start(settings, claim);
    if (recorder_is_started()) {
        sub_interpreters_add_traced(!problem);
        exit_callback_register(ending_record);
        hooks_report_failures();
        if (recorder_settings()->lines)
            lines_start();
    } else {
        hooks_remove();
        warnings_show(true, "cannot write %s: %s; the program goes on untraced",
                      settings->destination, problem);
    }
    return problem;
}

/* Runs once or twice in every interpreter. Never raises. */
static PyObject *boot(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    if (PyDict_DelItemString(PyImport_GetModuleDict(), MODULE_NAME) < 0)
        PyErr_Clear();
    loan_take();
    struct settings settings = {0};
    if (recorder_is_started()) {
        settings = *recorder_settings();
        start_tracing(&settings, CLAIM_IF_ENDED);
    } else if (handover_take(&settings)) {
        switches_are_spent = true;
        warnings_begin();
        start_tracing(&settings, CLAIM_IF_ENDED);
    } else if (!switches_are_spent && settings_read_destination(&settings)) {
        switches_are_spent = true;
        warnings_begin();
        const char *bad_setting = settings_read(&settings);
        bad_setting = settings_reconcile(&settings) ?: bad_setting;
        if (!start_tracing(&settings, CLAIM_IF_ENDED) && bad_setting)
            warnings_show(false, "%s; using the default", bad_setting);
    }
    Py_RETURN_NONE;
}

static bool apply_arguments(struct settings *settings, PyObject *all_hits, PyObject *audit,
                            PyObject *max_mb)
{
    if (all_hits != Py_None)
        settings->list_all_hits = all_hits == Py_True;
    if (audit != Py_None)
        settings->audit = audit == Py_True;
    if (max_mb == Py_None || settings_set_limit(settings, PyFloat_AsDouble(max_mb)))
        return true;
    if (!PyErr_Occurred())
        PyErr_SetString(PyExc_ValueError, "max_mb must be a positive number");
    return false;
}

static PyObject *start(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    OWNED path = NULL;
    PyObject *all_hits, *audit, *max_mb, *uses, *lines, *modules_only;
    const char *labels;
    if (!PyArg_ParseTuple(arguments, "O&OOOOOzO", PyUnicode_FSConverter, &path, &all_hits, &audit,
                          &max_mb, &uses, &lines, &labels, &modules_only))
        return NULL;
    if (recorder_is_started())
        return PyErr_Format(PyExc_RuntimeError, "importtrace is already writing %s",
                            recorder_path());
    struct settings settings = {0};
    const char *bad_setting = settings_read(&settings);
    if (bad_setting)
        return PyErr_Format(PyExc_ValueError, "%s", bad_setting);
    if (!apply_arguments(&settings, all_hits, audit, max_mb))
        return NULL;
    if (uses != Py_None)
        settings.uses = uses == Py_True;
    if (lines != Py_None)
        settings.lines = lines == Py_True;
    if (modules_only != Py_None)
        settings.modules_only = modules_only == Py_True;
    bad_setting = settings_reconcile(&settings);
    if (bad_setting)
        return PyErr_Format(PyExc_ValueError, "%s", bad_setting);
    if (labels && !labels_are_valid(labels))
        return PyErr_Format(PyExc_ValueError, "labels must be " LABELS_RULE);
    if (labels)
        snprintf(settings.labels, sizeof settings.labels, "%s", labels);
    settings_set_destination(&settings, PyBytes_AS_STRING(path));
    warnings_begin();
    const char *problem = start_tracing(&settings, CLAIM_IF_RELEASED);
    if (problem && recorder_is_started())
        return PyErr_Format(PyExc_RuntimeError, "importtrace was started by another thread");
    if (problem)
        Py_RETURN_NONE;
    return PyUnicode_DecodeFSDefault(recorder_path());
}

static PyObject *stop(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    switches_are_spent = true;
    hooks_remove();
    uses_record_all(END_STOP);
    lines_stop();
    sub_interpreters_note_untraced();
    if (recorder_has_file())
        registered_look_at_all(span_current());
    if (!recorder_stop() || !recorder_path()[0])
        Py_RETURN_NONE;
    return PyUnicode_DecodeFSDefault(recorder_path());
}

static PyObject *note_failure(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    recorder_set_status(EXIT_FAILURE);
    Py_RETURN_NONE;
}

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = MODULE_NAME,
    .m_doc = "The recorder. Use it through the importtrace package.",
    .m_methods =
        (PyMethodDef[]){
            {"boot", boot, METH_NOARGS, NULL},
            {"mark", mark_record, METH_O, NULL},
            {"note_failure", note_failure, METH_NOARGS, NULL},
            {"start", start, METH_VARARGS, NULL},
            {"stop", stop, METH_NOARGS, NULL},
            {0},
        },
    .m_slots = module_slots,
};

PyMODINIT_FUNC PyInit__importtrace(void)
{
    return PyModuleDef_Init(&definition);
}

#include "hook/intercept/audit.h"

#include "hook/compat/audit_list.h"
#include "hook/intercept/exits.h"
#include "hook/intercept/hooks.h"
#include "hook/peek.h"
#include "hook/site.h"
#include "hook/spans/module_span.h"
#include "trace/write/private_text.h"

enum target_form {
    TARGET_NONE,
    TARGET_NAME,    /* a host, path or URI */
    TARGET_COMMAND, /* a command, of which only the program is kept */
    TARGET_ADDRESS, /* a socket address, of which only the host is kept */
};

struct effect {
    const char *event;
    const char *kind;
    enum target_form form;
    int argument;
};

static const struct effect effects[] = {
    {"open", EFFECT_FILE, TARGET_NAME, 0},
    {"subprocess.Popen", EFFECT_SUBPROCESS, TARGET_COMMAND, 0},
    {"os.system", EFFECT_SUBPROCESS, TARGET_COMMAND, 0},
    {"os.exec", EFFECT_SUBPROCESS, TARGET_COMMAND, 0},
    {"os.posix_spawn", EFFECT_SUBPROCESS, TARGET_COMMAND, 0},
    {"os.fork", EFFECT_SUBPROCESS, TARGET_NONE, 0},
    {"os.forkpty", EFFECT_SUBPROCESS, TARGET_NONE, 0},
    {"socket.connect", EFFECT_SOCKET, TARGET_ADDRESS, 1},
    {"socket.bind", EFFECT_SOCKET, TARGET_ADDRESS, 1},
    {"socket.sendto", EFFECT_SOCKET, TARGET_ADDRESS, 1},
    {"socket.sendmsg", EFFECT_SOCKET, TARGET_ADDRESS, 1},
    {"socket.getaddrinfo", EFFECT_DNS, TARGET_NAME, 0},
    {"socket.gethostbyname", EFFECT_DNS, TARGET_NAME, 0},
    {"socket.gethostbyaddr", EFFECT_DNS, TARGET_NAME, 0},
    {"socket.getnameinfo", EFFECT_DNS, TARGET_ADDRESS, 0},
    {"_thread.start_new_thread", EFFECT_THREAD, TARGET_NONE, 0},
    {"_thread.start_joinable_thread", EFFECT_THREAD, TARGET_NONE, 0},
    {"ctypes.dlopen", EFFECT_DLOPEN, TARGET_NAME, 0},
    {"sqlite3.connect", EFFECT_FILE, TARGET_NAME, 0},
};

static struct text text_of_name(PyObject *name)
{
    if (name && PyBytes_Check(name))
        return text_from_string(PyBytes_AS_STRING(name));
    return peek_text(name);
}

static void write_target(struct writer *writer, const struct effect *effect, PyObject *argument)
{
    OWNED host = effect->form == TARGET_ADDRESS ? peek_item(argument, 0) : NULL;
    /* A pathlib path keeps its text once it has been asked for it. */
    PyObject *slot = argument ? _PyType_Lookup(Py_TYPE(argument), NAME("_str")) : NULL;
    OWNED path = slot && Py_IS_TYPE(slot, &PyMemberDescr_Type)
                     ? Py_TYPE(slot)->tp_descr_get(slot, argument, NULL)
                     : NULL;
    struct text target = text_of_name(host ? host : path ? path : argument);
    private_text_write(writer, KEY_TARGET,
                       effect->form == TARGET_COMMAND ? redact_program : redact_location, target);
}

/* The line of the loading module is what its author can change. */
static struct frame *frame_of_body(const struct span *body)
{
    struct frame *frame = frame_current();
    while (frame && frame != body->anchor && frame_caller(frame) != body->anchor)
        frame = frame_caller(frame);
    return frame == body->anchor ? NULL : frame;
}

static void record_effect(const struct effect *effect, PyObject *arguments)
{
    struct span *around = span_current();
    if (!around || !around->module)
        return;
    OWNED argument = effect->form == TARGET_NONE ? NULL : peek_item(arguments, effect->argument);
    bool in_body = around->kind->runs_module_code;
    /* The import system's own reads are steps, and a descriptor was recorded when it was opened. */
    if (effect->kind == EFFECT_FILE && (!in_body || !argument || PyLong_Check(argument)))
        return;
    struct track_clock *track;
    struct writer *writer = span_acquire_inside(around, &track);
    if (!writer)
        return;
    writer_event(writer, 'i', CATEGORY_EFFECT, text_from_string(effect->event), track,
                 writer_now_ns(), 0);
    writer_string(writer, KEY_KIND, effect->kind);
    bool collecting = collector_pause();
    write_target(writer, effect, argument);
    PyErr_Clear();
    collector_resume(collecting);
    struct site site = site_of_frame(in_body ? frame_of_body(around) : frame_current(), NULL);
    site_write(writer, &site);
    site_release(&site);
    writer_done(writer);
    /* This may be what the import hangs in. */
    writer_flush(writer);
    recorder_release();
    exits_seal_for_exec();
}

/* It touches nothing outside, so it is no side effect. But a fork would share the socket. */
static void note_new_socket(void)
{
    struct span *around = span_current();
    if (around && around->module)
        module_note(around->module, LOAD_MADE_SOCKET);
}

/* By its first two letters. Unrolled, this is a few comparisons with constants. */
static bool may_be_effect(const char *event)
{
#pragma GCC unroll 32
    for (size_t i = 0; i < Py_ARRAY_LENGTH(effects); i++)
        if (effects[i].event[0] == event[0] && effects[i].event[1] == event[1])
            return true;
    return false;
}

/* During an import this runs for every audit event of every thread, id() among them. */
static int on_audit_event(const char *event, PyObject *arguments, void *Py_UNUSED(data))
{
    if (event[0] == 'c' && strcmp(event, "cpython._PySys_ClearAuditHooks") == 0)
        audit_list_close();
    if (!recorder_is_on() || !recorder_settings()->audit) {
        audit_list_leave();
        return 0;
    }
    if (!may_be_effect(event))
        return 0;
    for (size_t i = 0; i < Py_ARRAY_LENGTH(effects); i++) {
        if (strcmp(effects[i].event, event) == 0) {
            record_effect(&effects[i], arguments);
            return 0;
        }
    }
    if (strcmp(event, "socket.__new__") == 0)
        note_new_socket();
    return 0;
}

static PyObject *on_start_thread(const struct call *call)
{
    if (!interpreter_audits_new_threads && recorder_settings()->audit)
        on_audit_event("_thread.start_new_thread", NULL, NULL);
    return call_through(call);
}

HOOK(start_thread, on_start_thread, "_thread", "start_new_thread", .optional = true);

bool audit_install(void)
{
    return audit_list_prepare(on_audit_event);
}

#include "hook/metadata.h"

#include "hook/peek.h"
#include "hook/secrets.h"
#include "trace/write/labels.h"

static uint64_t written_path_digest;
static _Atomic uint64_t seen_path_start;
/* Kept so that each is written once, and again in the file of a forked child. */
static char blind_spots[4][400];

void write_strings(struct writer *writer, enum key key, PyObject *sequence)
{
    if (!peek_length(sequence))
        return;
    writer_list(writer, key);
    for (Py_ssize_t i = 0; i < peek_length(sequence); i++) {
        OWNED item = peek_item(sequence, i);
        writer_item(writer, peek_text(item));
    }
    writer_list_done(writer);
}

static void write_members(struct writer *writer, enum key key, PyObject *container)
{
    bool plain = container && (PyDict_CheckExact(container) || PyFrozenSet_CheckExact(container));
    OWNED members = plain ? PySequence_List(container) : NULL;
    PyErr_Clear();
    write_strings(writer, key, members);
}

static void write_working_directory(struct writer *writer)
{
    char *directory = getcwd(NULL, 0);
    writer_string(writer, KEY_CWD, directory);
    free(directory);
}

static PyObject *file_of(const char *module_name)
{
    OWNED module = peek_module(module_name);
    return dict_item(peek_namespace(module), NAME("__file__"));
}

static void write_standard_library(struct writer *writer)
{
    OWNED os_file = file_of("os");
    struct text directory = peek_text(os_file);
    if (directory.data) {
        Py_ssize_t slash = PyUnicode_FindChar(os_file, '/', 0, directory.length, -1);
        directory.length = slash > 0 ? (unsigned)slash : 0;
    }
    writer_text(writer, KEY_STDLIB, directory);
    OWNED names = interpreter_standard_modules(directory);
    write_members(writer, KEY_STDLIB_MODULES, names);
}

static void write_blind_spot(struct writer *writer, struct track_clock *track, const char *message)
{
    writer_metadata(writer, METADATA_NOTE, track, writer_now_ns());
    writer_string(writer, KEY_KIND, NOTE_BLIND_SPOT);
    writer_string(writer, KEY_MESSAGE, message);
    writer_done(writer);
}

void metadata_note_blind_spot(struct writer *writer, struct track_clock *track, const char *message)
{
    size_t i = 0;
    while (i + 1 < Py_ARRAY_LENGTH(blind_spots) && *blind_spots[i] &&
           strcmp(blind_spots[i], message) != 0)
        i++;
    if (strcmp(blind_spots[i], message) == 0)
        return;
    snprintf(blind_spots[i], sizeof blind_spots[i], "%s", message);
    write_blind_spot(writer, track, message);
    writer_flush(writer);
}

void metadata_finish_header(struct writer *writer, const struct settings *settings, bool forked)
{
    const char *version = Py_GetVersion();
    writer_text(writer, KEY_PYTHON, (struct text){version, strcspn(version, " "), TEXT_UTF8});
    writer_flag(writer, KEY_FREE_THREADED, interpreter_is_free_threaded);
    writer_text(writer, KEY_EXECUTABLE, peek_text(PySys_GetObject("executable")));
    secrets_remember(writer);
    private_text_write_arguments(writer);
    write_working_directory(writer);
    writer_integer(writer, KEY_PARENT_PID, getppid());
    writer_flag(writer, KEY_FORKED, forked);
    writer_boolean(writer, KEY_AUDIT, settings->audit);
    writer_flag(writer, KEY_USES, settings->uses);
    writer_string(writer, KEY_HITS, settings->list_all_hits ? HITS_ALL : HITS_COUNTED);
    writer_string(writer, KEY_DETAIL, settings->modules_only ? DETAIL_MODULES : DETAIL_FULL);
    writer_flag(writer, KEY_LINES, settings->lines);
    labels_write(writer, settings->labels, getenv("TRACEPARENT"));
    write_standard_library(writer);
    write_members(writer, KEY_PRELOADED, PySys_GetObject("modules"));
    writer_done(writer);
    written_path_digest = 0;

    struct track_clock track = {(uint32_t)writer->pid, writer->latest_ns};
    if (!forked)
        memset(blind_spots, 0, sizeof blind_spots);
    for (size_t i = 0; i < Py_ARRAY_LENGTH(blind_spots) && *blind_spots[i]; i++)
        write_blind_spot(writer, &track, blind_spots[i]);
    if (!interpreter_gc_callbacks_slot())
        metadata_note_blind_spot(writer, &track,
                                 "Garbage collections count as self time: importtrace was built "
                                 "for Python " PY_VERSION ". Install it from source to see them.");
}

static uint64_t start_of(PyObject *path)
{
    OWNED first = peek_item(path, 0);
    return peek_hash(first) + (uint64_t)peek_length(path);
}

bool metadata_path_seems_changed(void)
{
    OWNED path = peek_sys(PLACE("path"));
    return start_of(path) != seen_path_start;
}

void metadata_write_path(struct writer *writer, struct track_clock *track, uint64_t time_ns)
{
    OWNED path = peek_sys(PLACE("path"));
    OWNED main_file = file_of("__main__");
    uint64_t digest = 1 + peek_hash(main_file);
    for (Py_ssize_t i = 0; i < peek_length(path); i++) {
        OWNED entry = peek_item(path, i);
        digest = digest * 1000003 + peek_hash(entry);
    }
    seen_path_start = start_of(path);
    if (digest == written_path_digest)
        return;
    written_path_digest = digest;
    writer_metadata(writer, METADATA_PATH, track, time_ns);
    write_strings(writer, KEY_PATH, path);
    write_working_directory(writer);
    writer_text(writer, KEY_MAIN, peek_text(main_file));
    writer_done(writer);
}

static PyObject *name_of_this_thread(void)
{
    OWNED threading = peek_module("threading");
    OWNED threads = dict_item(peek_namespace(threading), NAME("_active"));
    OWNED identity = PyLong_FromUnsignedLong(PyThread_get_thread_ident());
    PyErr_Clear();
    OWNED thread = dict_item(threads, identity);
    return peek_attribute(thread, NAME("_name"));
}

void metadata_name_track(struct writer *writer, struct track_clock *track, uint64_t time_ns)
{
    OWNED name = name_of_this_thread();
    writer_metadata(writer, METADATA_THREAD_NAME, track, time_ns);
    if (track->id >= FIRST_SYNTHETIC_TRACK)
        writer_text(writer, KEY_NAME, TEXT("another stack"));
    else if (is_string(name))
        private_text_write(writer, KEY_NAME, redact_message, peek_text(name));
    else
        writer_string(writer, KEY_NAME, (pid_t)track->id == writer->pid ? "MainThread" : "thread");
    writer_done(writer);
}

#include "hook/recorder.h"

#include <pthread.h>
#include <sys/stat.h>

#include "hook/children/quota.h"
#include "hook/forks.h"
#include "hook/hits.h"
#include "hook/known_modules.h"
#include "hook/metadata.h"
#include "hook/process_name.h"
#include "hook/usage.h"
#include "hook/warnings.h"
#include "trace/write/private_text.h"
#include "trace/write/turns.h"
#include "trace/write/unrecorded.h"

static struct writer writer;
static struct settings settings;
static atomic_bool started, on;
static atomic_uint generation;
static uint64_t generation_start_ns;
static bool child_needs_file; /* most forks exec or exit without importing, and get no file */
static bool file_was_named;
static bool finalizer_is_registered;
static int errno_of_holder;
static atomic_int exit_status;
static _Atomic pthread_t holder; /* of the lock, or 0 */
static _Thread_local bool expecting_fork;

bool recorder_is_started(void)
{
    return started;
}

bool recorder_is_on(void)
{
    return atomic_load_explicit(&on, memory_order_relaxed);
}

bool recorder_has_file(void)
{
    return started && !child_needs_file;
}

const struct settings *recorder_settings(void)
{
    return &settings;
}

const char *recorder_path(void)
{
    return writer.file.path;
}

unsigned recorder_generation(void)
{
    return atomic_load_explicit(&generation, memory_order_relaxed);
}

uint64_t recorder_generation_start_ns(void)
{
    return generation_start_ns;
}

static bool holds_lock(void)
{
    pthread_t thread = atomic_load_explicit(&holder, memory_order_relaxed);
    return RARELY(thread) && pthread_equal(thread, pthread_self());
}

INLINED static void lock(void)
{
    int program_errno = errno;
    trace_mutex_lock();
    errno_of_holder = program_errno;
    atomic_store_explicit(&holder, pthread_self(), memory_order_relaxed);
}

INLINED static void unlock(void)
{
    int program_errno = errno_of_holder;
    atomic_store_explicit(&holder, 0, memory_order_relaxed);
    trace_mutex_unlock();
    errno = program_errno;
}

static void begin_generation(void)
{
    generation++;
    quota_restart();
    exit_status = 0;
    generation_start_ns = writer_now_ns();
    file_was_named = false;
}

SELDOM static void open_file(enum claim claim)
{
    struct trace_file *inherited = forks_inherited_file();
    if (writer_open(&writer, settings.destination, getpid(), claim, settings.limit_bytes,
                    RECORDER_HOOK, generation_start_ns))
        turns_create(&writer.file);
    else if (!inherited || !writer_join(&writer, inherited))
        return;
    const char *parent = inherited ? forks_parent_identity() : writer.identity.parent;
    writer_string(&writer, KEY_PARENT_IDENTITY, *parent ? parent : NULL);
    if (inherited)
        trace_file_close(inherited);
    bool collecting = collector_pause();
    metadata_finish_header(&writer, &settings, claim == CLAIM_SIBLING_ONLY);
    known_modules_start();
    process_name_write(&writer, recorder_generation());
    collector_resume(collecting);
    writer_flush(&writer);
}

SELDOM static void give_up(void)
{
    on = false;
    if (!writer.reached_limit || writer.has_joined)
        forks_report_lost();
    if (!writer.reached_limit)
        unrecorded_report(settings.destination, writer.problem ?: "the cause is not known");
    if (writer.reached_limit)
        warnings_show(true,
                      "%s reached its size limit, so tracing stopped; IMPORTTRACE_MAX_MB raises it",
                      writer.file.path);
    else
        warnings_show(true, "cannot write %s: %s; the program goes on untraced",
                      writer.file.path[0] ? writer.file.path : settings.destination,
                      writer.problem);
}

__attribute__((noinline)) void recorder_release(void)
{
    if (!writer.recording && recorder_is_on())
        give_up();
    unlock();
}

struct writer *recorder_acquire(void)
{
    if (holds_lock() || !recorder_is_on())
        return NULL;
    lock();
    if (RARELY(child_needs_file) && recorder_is_on()) {
        child_needs_file = false;
        open_file(CLAIM_SIBLING_ONLY);
    }
    forks_write_news(&writer);
    if (writer.recording)
        return &writer;
    recorder_release();
    return NULL;
}

void recorder_secure_file(void)
{
    if (holds_lock() || !recorder_is_on())
        return;
    lock();
    struct trace_file *file = child_needs_file ? forks_inherited_file() : &writer.file;
    if (file)
        trace_file_keep_open(file);
    unlock();
}

void recorder_fail(const char *cause)
{
    on = false;
    warnings_show(true, "%s; the program goes on untraced", cause);
}

void recorder_set_status(int status)
{
    exit_status = status & UINT8_MAX;
}

static void start_seal(const char *reason)
{
    forks_write_unlisted(&writer);
    writer_start_seal(&writer, reason);
    if (exit_status)
        writer_integer(&writer, KEY_STATUS, exit_status);
}

/* Needs no interpreter: it also runs after finalization. */
static void seal(const char *reason, const char *target, bool runs_python)
{
    if (holds_lock() || !recorder_has_file())
        return;
    lock();
    hits_write_counts(&writer);
    forks_write_news(&writer);
    start_seal(reason);
    private_text_write(&writer, KEY_TARGET, redact_program, text_from_string(target));
    writer_flag(&writer, KEY_RUNS_PYTHON, runs_python);
    writer_finish_seal(&writer);
    struct stat status;
    if (writer.recording && fstat(writer.file.descriptor.number, &status) == 0 && !status.st_nlink)
        unrecorded_report(settings.destination, PROBLEM_DELETED);
    if (reason == END_EXIT) {
        bool name_it = settings.name_file_at_exit && writer.file.size > 0 && !file_was_named &&
                       !writer.has_joined;
        warnings_at_exit(name_it ? writer.file.path : NULL);
        file_was_named = true;
    }
    recorder_release();
}

void recorder_seal(const char *reason)
{
    seal(reason, NULL, false);
}

void recorder_seal_for_exec(const char *target, bool runs_python)
{
    seal(END_EXEC, target, runs_python);
}

static void seal_at_exit(int status, void *Py_UNUSED(data))
{
    recorder_set_status(status);
    if (exit_status || !writer.unsealed_size || writer.cursor != writer.buffer)
        recorder_seal(END_EXIT);
}

/* An embedding program may initialise Python again, and the trace then goes on. */
static void seal_at_finalization(void)
{
    finalizer_is_registered = false;
    recorder_seal(END_EXIT);
}

void recorder_expect_fork(bool expected)
{
    expecting_fork = expected;
}

static void count_fork_in_parent(void)
{
    forks_note(!expecting_fork && recorder_is_on());
}

static void restart_in_child(void)
{
    int program_errno = errno;
    trace_mutex_reset();
    if (!holds_lock())
        holder = 0;
    forks_inherit(&writer);
    writer_abandon(&writer);
    writer.file.path[0] = '\0';
    usage_close();
    hits_forget_in_child();
    begin_generation();
    child_needs_file = on;
    errno = program_errno;
}

static void register_process_handlers(void)
{
    pthread_atfork(NULL, count_fork_in_parent, restart_in_child);
    on_exit(seal_at_exit, NULL);
}

const char *recorder_start(const struct settings *wanted, enum claim claim)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_process_handlers);
    if (!finalizer_is_registered)
        finalizer_is_registered = Py_AtExit(seal_at_finalization) == 0;

    lock();
    const char *problem = started ? strerror(EALREADY) : NULL;
    if (!started) {
        settings = *wanted;
        child_needs_file = false;
        forks_forget_parent();
        begin_generation();
        open_file(claim);
        problem = writer.problem;
        if (problem)
            unrecorded_report(settings.destination, problem);
        on = started = !problem;
    }
    recorder_release();
    return problem;
}

bool recorder_stop(void)
{
    lock();
    forks_write_news(&writer);
    bool was_started = started;
    hits_write_counts(&writer);
    hits_clear();
    start_seal(END_STOP);
    writer_finish_seal(&writer);
    writer_abandon(&writer);
    forks_forget_parent();
    usage_close();
    if (!writer.problem)
        on = false;
    started = child_needs_file = false;
    recorder_release();
    return was_started;
}

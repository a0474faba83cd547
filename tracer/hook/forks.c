#include "hook/forks.h"

#include "hook/children/quota.h"
#include "hook/hits.h"
#include "trace/write/turns.h"

static struct trace_file inherited;
static char parent_identity[IDENTITY_BYTES];
static atomic_uint unnamed_forks;
static atomic_bool has_forked;

void forks_inherit(struct writer *parents)
{
    unnamed_forks = 0;
    has_forked = true;
    if (!parents->recording)
        return;
    trace_file_close(&inherited);
    inherited = parents->file;
    inherited.has_turn = false;
    parents->file = (struct trace_file){0};
    memcpy(parent_identity, parents->identity.own, sizeof parent_identity);
    trace_file_leave_lock(&inherited);
}

struct trace_file *forks_inherited_file(void)
{
    return inherited.turns ? &inherited : NULL;
}

const char *forks_parent_identity(void)
{
    return parent_identity;
}

void forks_report_lost(void)
{
    if (!inherited.turns)
        return;
    inherited.turns->lost_pid = getpid();
    inherited.turns->lost_children++;
}

void forks_forget_parent(void)
{
    trace_file_close(&inherited);
    inherited.turns = NULL;
}

void forks_note(bool is_unnamed)
{
    unnamed_forks += is_unnamed;
    has_forked = true;
}

static void write_fork(struct writer *writer, pid_t child)
{
    writer_metadata(writer, METADATA_FORK, &threadless_track, writer_now_ns());
    if (child) {
        struct identity identity = identity_of(child);
        writer_integer(writer, KEY_CHILD_PID, child);
        writer_string(writer, KEY_IDENTITY, *identity.own ? identity.own : NULL);
    }
    writer_done(writer);
}

void forks_write(struct writer *writer, pid_t child)
{
    if (quota_lists_fork(child))
        write_fork(writer, child);
}

void forks_write_unlisted(struct writer *writer)
{
    for (pid_t child; (child = quota_next_running_fork());)
        write_fork(writer, child);
    uint64_t count = quota_take_unlisted_forks();
    if (!count)
        return;
    writer_metadata(writer, METADATA_FORK, &threadless_track, writer_now_ns());
    writer_integer(writer, KEY_COUNT, (int64_t)count);
    writer_done(writer);
}

SELDOM static void write_lost(struct writer *writer, unsigned count, pid_t pid)
{
    char others[32] = "", message[256];
    if (count > 1)
        snprintf(others, sizeof others, " and %u more", count - 1);
    snprintf(message, sizeof message,
             "Forked process %d%s had imports to record and could not write them. If the workers "
             "run as another user, trace into a folder that this user can write to.",
             pid, others);
    writer_metadata(writer, METADATA_NOTE, &threadless_track, writer_now_ns());
    writer_string(writer, KEY_KIND, NOTE_LOST_CHILD);
    writer_string(writer, KEY_MESSAGE, message);
    writer_integer(writer, KEY_COUNT, count);
    writer_integer(writer, KEY_CHILD_PID, pid);
    writer_done(writer);
    writer_flush(writer);
}

__attribute__((noinline)) static void write_news(struct writer *writer)
{
    struct turns *turns = writer->recording ? writer->file.turns : NULL;
    unsigned lost = turns && turns->lost_children ? atomic_exchange(&turns->lost_children, 0) : 0;
    if (lost)
        write_lost(writer, lost, turns->lost_pid);
    for (; unnamed_forks; unnamed_forks--)
        forks_write(writer, 0);
}

INLINED void forks_write_news(struct writer *writer)
{
    if (RARELY(atomic_load_explicit(&has_forked, memory_order_relaxed)))
        write_news(writer);
}

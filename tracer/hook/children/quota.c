#include "hook/children/quota.h"

#include "hook/hits.h"
#include "trace/write/trace_file.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    LISTED_OF_A_KIND = 32,
    KINDS = 256,
    REMEMBERED_PYTHONS = 256,
    MOST_HELD_FORKS = 1024,
    SHARED_SITES = 2048
};

struct tally {
    _Atomic uint64_t kind;
    atomic_uint count;
};

static struct {
    unsigned forks, signals, pythons, held;
    uint64_t unlisted_forks;
    struct tally kinds[KINDS];
    pid_t listed_pythons[REMEMBERED_PYTHONS], held_forks[MOST_HELD_FORKS];
} seen;

static struct tally *shared_sites;
static bool counts_are_stale, table_is_own;

/* Clearing them here would cost every fork a copy of their pages. */
void quota_restart(void)
{
    counts_are_stale = true;
    table_is_own = false;
}

static void renew(void)
{
    if (counts_are_stale)
        memset(&seen, 0, sizeof seen);
    counts_are_stale = false;
}

static bool take_one(unsigned *count)
{
    return *count < LISTED_OF_A_KIND && ++*count;
}

/* A full table lists everything. */
static bool take_one_of(struct tally *table, size_t size, uint64_t kind)
{
    for (size_t i = 0; i < size; i++) {
        struct tally *tally = &table[((kind >> 32) + i) % size];
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&tally->kind, &found, kind) || found == kind)
            return tally->count < LISTED_OF_A_KIND && ++tally->count;
    }
    return true;
}

/* It leaves the child for the program to wait for. */
static bool still_runs(pid_t child)
{
    siginfo_t death = {0};
    return waitid(P_PID, (id_t)child, &death, WEXITED | WNOHANG | WNOWAIT) == 0 && !death.si_pid;
}

static void forget_ended_forks(void)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < seen.held; i++)
        if (still_runs(seen.held_forks[i]))
            seen.held_forks[kept++] = seen.held_forks[i];
    seen.held = kept;
}

bool quota_lists_fork(pid_t child)
{
    renew();
    if (take_one(&seen.forks))
        return true;
    if (seen.held == MOST_HELD_FORKS)
        forget_ended_forks();
    if (child && seen.held == MOST_HELD_FORKS)
        return true;
    if (child)
        seen.held_forks[seen.held++] = child;
    seen.unlisted_forks++;
    return false;
}

pid_t quota_next_running_fork(void)
{
    while (!counts_are_stale && seen.held) {
        pid_t child = seen.held_forks[--seen.held];
        if (still_runs(child)) {
            seen.unlisted_forks--;
            return child;
        }
    }
    return 0;
}

uint64_t quota_take_unlisted_forks(void)
{
    uint64_t count = counts_are_stale ? 0 : seen.unlisted_forks;
    if (count)
        seen.unlisted_forks = 0;
    return count;
}

static uint64_t mix_text(uint64_t digest, const char *text)
{
    for (; text && *text; text++)
        digest = hits_mix(digest, (unsigned char)*text);
    return hits_mix(digest, 0);
}

bool quota_lists_python(const struct python_start *start, const char *reason, pid_t child)
{
    renew();
    uint64_t kind = mix_text(mix_text(1 + start->wrapped, start->python), reason) | 1;
    if (!take_one_of(seen.kinds, KINDS, kind))
        return false;
    seen.listed_pythons[seen.pythons++ % REMEMBERED_PYTHONS] = child;
    return true;
}

/* A worker that runs as another user may be writing to this process's file. */
static bool is_another_users(pid_t pid)
{
    char path[32];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d", pid);
    return stat(path, &status) == 0 && status.st_uid != geteuid() && status.st_uid != 0;
}

/* The signal explains why a trace is short or missing, so it matters only where one is expected. */
bool quota_lists_signal(pid_t target, const char *destination)
{
    renew();
    for (size_t i = 0; i < REMEMBERED_PYTHONS; i++) {
        if (seen.listed_pythons[i] == target) {
            seen.listed_pythons[i] = 0;
            return true;
        }
    }
    return take_one(&seen.signals) || trace_file_exists_for(destination, target) ||
           is_another_users(target);
}

void quota_prepare_fork(void)
{
    const size_t bytes = SHARED_SITES * sizeof *shared_sites;
    if (table_is_own)
        return;
    if (shared_sites)
        munmap(shared_sites, bytes);
    void *table = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    shared_sites = table == MAP_FAILED ? NULL : table;
    table_is_own = true;
}

bool quota_sibling_listed(uint64_t fingerprint)
{
    return shared_sites && !take_one_of(shared_sites, SHARED_SITES, fingerprint);
}

#include "hook/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "trace/write/descriptor.h"

enum {
    LEAST_ABSENCE_NS = 200000,
    LEAST_ABSENCE_WHEN_BUSY_NS = 20000,
    /* Too short a time for much memory to be touched, or for another process to have a turn. */
    READING_LASTS_NS = 500000,
    /* Interrupts and a virtual machine's host take time without a switch. */
    CPU_CLOCK_LASTS_NS = 4000000,
    STAYS_BUSY_NS = 20000000
};

static struct descriptor statm;

/* This thread's, at its latest reading. */
static _Thread_local struct {
    uint64_t read_at_ns, absent_ns, queued_ns;
    uint64_t asked_at_ns;   /* by usage_queued_at */
    uint64_t busy_until_ns; /* a while after its last wait */
} schedule;

static _Thread_local struct {
    struct usage usage;
    uint64_t event_ns;
    uint64_t given_cpu_ns; /* the highest figure so far, estimates included */
} latest;

static _Thread_local struct {
    uint64_t cpu_ns, read_at_ns;
    long switches;
} cpu_clock;

/* The kernel is asked only once the thread has been off its core for a while, so a quiet run pays
 * next to nothing. */
static uint64_t queued_ns(uint64_t cpu_ns)
{
    uint64_t now_ns = writer_now_ns(), absent_ns = now_ns - cpu_ns;
    if ((int64_t)(absent_ns - schedule.absent_ns) <
        (now_ns < schedule.busy_until_ns ? LEAST_ABSENCE_WHEN_BUSY_NS : LEAST_ABSENCE_NS))
        return schedule.queued_ns;
    schedule.absent_ns = absent_ns;
    int number = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (number < 0)
        return schedule.queued_ns;
    char fields[96];
    ssize_t length = read(number, fields, sizeof fields - 1);
    schedule.read_at_ns = writer_now_ns();
    close(number);
    fields[length > 0 ? length : 0] = '\0';
    const char *run_delay = strchr(fields, ' ');
    uint64_t total_ns = run_delay ? strtoull(run_delay, NULL, 10) : 0;
    if (total_ns > schedule.queued_ns) {
        schedule.queued_ns = total_ns;
        schedule.busy_until_ns = schedule.read_at_ns + STAYS_BUSY_NS;
    }
    return schedule.queued_ns;
}

static int64_t resident_kb(void)
{
    off_t size;
    if (!descriptor_is_ours(&statm, &size)) {
        int number = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
        if (number < 0)
            return -1;
        descriptor_adopt(&statm, number);
    }
    char fields[128];
    ssize_t length = pread(statm.number, fields, sizeof fields - 1, 0);
    fields[length > 0 ? length : 0] = '\0';
    const char *resident_pages = strchr(fields, ' ');
    return resident_pages ? strtoll(resident_pages, NULL, 10) * (getpagesize() / 1024) : -1;
}

/* -1 if the kernel will not say. */
static long count_switches(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nvcsw + usage.ru_nivcsw : -1;
}

/* Reading the CPU clock makes the kernel end a turn that is up, instead of at its next tick. On a
 * busy machine that multiplies the program's switches, and each leaves its caches cold. A thread
 * that has not been switched has been running, and asking about that disturbs nothing. */
static uint64_t thread_cpu_ns(void)
{
    uint64_t since_ns = writer_now_ns() - cpu_clock.read_at_ns;
    long switches = count_switches();
    if (switches >= 0 && switches == cpu_clock.switches && since_ns < CPU_CLOCK_LASTS_NS)
        return cpu_clock.cpu_ns + since_ns;
    struct timespec cpu = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    cpu_clock.cpu_ns = (uint64_t)cpu.tv_sec * 1000000000 + (uint64_t)cpu.tv_nsec;
    cpu_clock.read_at_ns = writer_now_ns();
    cpu_clock.switches = switches;
    return cpu_clock.cpu_ns;
}

/* Asking for the CPU time is where the kernel most often finds that a turn is up. So a wait since
 * the event is common, and must not be charged to what came before it. `known_ns` is the reading
 * before the latest. */
static uint64_t queued_before(uint64_t event_ns, uint64_t known_ns)
{
    if (schedule.queued_ns <= known_ns || schedule.read_at_ns <= event_ns)
        return schedule.queued_ns;
    return schedule.queued_ns - MIN(schedule.queued_ns - known_ns, schedule.read_at_ns - event_ns);
}

__attribute__((noinline)) static void take_reading(uint64_t event_ns)
{
    uint64_t known_ns = schedule.queued_ns, cpu_ns = thread_cpu_ns();
    queued_ns(cpu_ns);
    latest.usage = (struct usage){cpu_ns, queued_before(event_ns, known_ns), resident_kb()};
    latest.event_ns = event_ns;
}

/* A short wait that was noticed late would be taken from a later module, and might be all its time.
 * So after one wait, each event looks out for the next. */
static bool may_have_waited(uint64_t event_ns)
{
    return event_ns < schedule.busy_until_ns && count_switches() != cpu_clock.switches;
}

struct usage usage_at(uint64_t event_ns, bool must_read)
{
    if (must_read || event_ns - latest.event_ns >= READING_LASTS_NS || may_have_waited(event_ns))
        take_reading(event_ns);
    struct usage usage = latest.usage;
    usage.thread_cpu_ns += event_ns - latest.event_ns;
    usage.thread_cpu_ns = latest.given_cpu_ns = MAX(usage.thread_cpu_ns, latest.given_cpu_ns);
    return usage;
}

void usage_write_since(struct writer *writer, struct usage start, uint64_t event_ns, bool must_read)
{
    struct usage end = usage_at(event_ns, must_read);
    writer_microseconds(writer, KEY_CPU_US,
                        end.thread_cpu_ns - MIN(start.thread_cpu_ns, end.thread_cpu_ns));
    if (end.queued_ns > start.queued_ns)
        writer_microseconds(writer, KEY_QUEUED_US, end.queued_ns - start.queued_ns);
    if (start.resident_kb >= 0 && end.resident_kb >= 0)
        writer_integer(writer, KEY_MEMORY_KB, end.resident_kb - start.resident_kb);
}

uint64_t usage_queued_ns(void)
{
    int program_errno = errno;
    uint64_t time_ns = queued_ns(thread_cpu_ns());
    errno = program_errno;
    return time_ns;
}

uint64_t usage_queued_at(uint64_t event_ns)
{
    uint64_t known_ns = schedule.queued_ns;
    if (event_ns - schedule.asked_at_ns < READING_LASTS_NS)
        return known_ns;
    schedule.asked_at_ns = event_ns;
    usage_queued_ns();
    return queued_before(event_ns, known_ns);
}

void usage_close(void)
{
    descriptor_close(&statm);
    latest.given_cpu_ns = cpu_clock.read_at_ns = 0;
    schedule.absent_ns = schedule.queued_ns = schedule.asked_at_ns = latest.event_ns = 0;
}

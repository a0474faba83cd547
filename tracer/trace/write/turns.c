#include "trace/write/turns.h"

#include <errno.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    /* How long to wait for a turn at the file. A process that is stopped during its turn must not
     * hang the others. */
    PATIENCE_SECONDS = 2
};

void turns_create(struct trace_file *file)
{
    struct turns *turns =
        mmap(NULL, sizeof *turns, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (turns == MAP_FAILED)
        return;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&turns->mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
    turns->size = file->size;
    file->turns = turns;
}

/* The last writer was killed in its turn, and may have left a torn line. */
static void repair_torn_line(struct trace_file *file)
{
    struct turns *turns = file->turns;
    off_t size = turns->size;
    if (descriptor_is_ours(&file->descriptor, &size) && size > turns->size &&
        ftruncate(file->descriptor.number, turns->size) == 0)
        size = turns->size;
    turns->size = size;
    pthread_mutex_consistent(&turns->mutex);
}

const char *turns_take(struct trace_file *file)
{
    struct turns *turns = file->turns;
    if (!turns || file->has_turn)
        return NULL;
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += PATIENCE_SECONDS;
    int error = pthread_mutex_timedlock(&turns->mutex, &limit);
    if (error == EOWNERDEAD)
        repair_torn_line(file);
    else if (error)
        return "another process that writes to it is stuck";
    file->has_turn = true;
    file->size = turns->size;
    file->closed = turns->closed;
    return NULL;
}

void turns_give(struct trace_file *file)
{
    if (!file->has_turn)
        return;
    file->turns->size = file->size;
    file->turns->closed = file->closed;
    file->has_turn = false;
    pthread_mutex_unlock(&file->turns->mutex);
}

#include "cli/fix/waits.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

/* Reads a line of numbers about the main thread. Gives how many it found. */
static size_t read_numbers(pid_t pid, const char *file, int64_t *numbers, size_t most)
{
    char path[64], line[512] = "";
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, pid, file);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return 0;
    line[fread(line, 1, sizeof line - 1, stream)] = '\0';
    fclose(stream);
    size_t count = 0;
    for (char *next = line, *end; count < most; next = end) {
        numbers[count] = strtoll(next, &end, 10);
        if (end == next)
            break;
        count++;
    }
    return count;
}

static void sample_one(struct waits *waits, pid_t pid)
{
    int64_t times_ns[2];
    if (read_numbers(pid, "schedstat", times_ns, 2) < 2)
        return;
    size_t place = 0;
    while (place < waits->count && waits->processes[place].pid != pid)
        place++;
    if (place == waits->count)
        APPEND(waits->processes, waits->count, (struct schedule){0});
    waits->processes[place] = (struct schedule){pid, times_ns[0], times_ns[1]};
}

void waits_sample(struct waits *waits, pid_t pid)
{
    int64_t family[64] = {pid};
    for (size_t i = 0, count = 1; i < count; i++) {
        sample_one(waits, (pid_t)family[i]);
        count +=
            read_numbers((pid_t)family[i], "children", family + count, COUNT_OF(family) - count);
    }
}

int64_t waits_subtract(struct waits *waits, int64_t wall_ns)
{
    /* A launcher sleeps while its child runs, so their waits add up. Those of workers overlap, but
     * the command cannot have been quicker than its busiest process. */
    int64_t queued_ns = 0, least_ns = 0;
    for (size_t i = 0; i < waits->count; i++) {
        queued_ns += waits->processes[i].queued_ns;
        least_ns = MAX(least_ns, waits->processes[i].running_ns);
    }
    free(waits->processes);
    *waits = (struct waits){0};
    return MAX(wall_ns - queued_ns, MIN(least_ns, wall_ns));
}

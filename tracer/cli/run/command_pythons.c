#include "cli/run/command_pythons.h"

#include <unistd.h>

#include "cli/run/run_event.h"
#include "trace/write/launch/start.h"

struct search {
    const struct destination *destination;
    uint64_t start_ns;
    const struct python_start *start;
    const char *obstacle;
};

static void write_event(struct writer *writer, const void *context)
{
    const struct search *search = context;
    writer_metadata(writer, METADATA_CHILD, &(struct track_clock){0}, search->start_ns);
    start_write(writer, search->start, search->obstacle);
    writer_done(writer);
}

static void add_start(const struct python_start *start, void *context)
{
    struct search *search = context;
    const struct destination *destination = search->destination;
    search->start = start;
    search->obstacle = start_obstacle(start, destination->absolute);
    /* If the command itself is the Python, the run has its trace or has none at all. */
    if (start->is_launched && start->wrapped && start_can_be_judged(start, search->obstacle))
        run_event_insert(destination->files, destination->file_count, write_event, search);
}

void command_pythons_add(const struct destination *destination, char **command, uint64_t start_ns)
{
    const char **environment = NULL;
    size_t count = 0;
    /* The first of two settings counts. */
    ARENA_APPEND(command_arena, environment, count,
                 arena_printf(command_arena, "IMPORTTRACE=%s", destination->absolute));
    for (char **each = environ; *each; each++)
        ARENA_APPEND(command_arena, environment, count, *each);
    ARENA_APPEND(command_arena, environment, count, NULL);
    launch_find_pythons(&(struct launch){command[0], (const char **)command, environment, NULL},
                        add_start, &(struct search){destination, start_ns, NULL, NULL});
}

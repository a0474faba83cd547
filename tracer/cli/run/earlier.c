#include "cli/run/earlier.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "base/sudo.h"
#include "trace/read/reader.h"
#include "trace/write/trace_file.h"

struct earlier_trace {
    const char *path;
    int64_t pid, parent_pid;
    bool marked; /* by a `run` of any command */
    bool chosen;
};

static bool make_folder(void *path)
{
    return mkdir(path, S_IRWXU) == 0;
}

static bool set_aside(const char *directory, const char *const *paths, size_t count,
                      const char *what, const char *verb)
{
    char *aside;
    size_t number = 0;
    bool moved;
    do {
        aside = arena_printf(command_arena, "%searlier-%zu/", directory, ++number);
        moved = as_sudo_user(make_folder, aside) || make_folder(aside);
    } while (!moved && errno == EEXIST);
    for (size_t i = 0; moved && i < count; i++)
        moved =
            rename(paths[i], arena_printf(command_arena, "%s%s", aside, basename(paths[i]))) == 0;
    if (moved)
        fail("%s in %s %s now in %s", what, directory, verb, aside);
    else
        fail("cannot move %s to %s: %s", what, aside, strerror(errno));
    return moved;
}

bool earlier_repeats_set_aside(const char *directory)
{
    struct runs runs = runs_list(directory);
    bool moved = strcmp(runs.paths[0], directory) == 0 ||
                 set_aside(directory, runs.paths, runs.count, "the earlier runs", "are");
    runs_free(&runs);
    return moved;
}

/* Claiming the name moves its trace to a sibling, as the recorder would have done. */
static bool set_file_aside(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !status.st_size)
        return true;
    struct trace_file file;
    const char *problem = trace_file_create(&file, path, getpid(), CLAIM_IF_RELEASED);
    if (problem)
        return fail_false("cannot move the earlier trace %s: %s", path, problem);
    char empty[PATH_MAX];
    if (realpath(file.path, empty))
        unlink(empty);
    trace_file_close(&file);
    if (strcmp(file.path, path) != 0)
        return fail_false("%s is an earlier trace, and could not be moved", path);
    fail("the earlier trace in %s is now beside it, with its process id in its name", path);
    return true;
}

bool earlier_traces_set_aside(const char *path, bool directory)
{
    if (!directory)
        return set_file_aside(path);
    struct destination all = {.shown = path, .directory = true};
    destination_scan(&all, false);
    return !all.file_count ||
           set_aside(path, all.files, all.file_count, "the earlier traces", "are");
}

static struct earlier_trace examine(const char *path, const char *digest)
{
    struct earlier_trace found = {.path = path};
    struct read_error error;
    struct trace *trace = trace_read_files(&path, 1, &error);
    for (size_t i = trace ? trace->process_count : 0; i-- > 0;) {
        const struct process *process = trace->processes[i];
        found.pid = process->pid;
        found.parent_pid = arg_number(process->header, KEY_PARENT_PID);
        found.marked |= process->run != NULL;
        found.chosen |= arg_is(process->run, KEY_COMMAND, digest);
    }
    trace_free(trace);
    return found;
}

/* `run` does not mark the trace of a process that outlived the command, so such a trace is chosen
 * if its parent's is. */
static void choose_descendants(struct earlier_trace *traces, size_t count)
{
    struct lookup chosen = {0};
    for (size_t known = SIZE_MAX; known != chosen.count;) {
        known = chosen.count;
        for (size_t index = 0; index < count; index++) {
            struct earlier_trace *trace = &traces[index];
            trace->chosen |= !trace->marked && trace->parent_pid &&
                             lookup_get(&chosen, (struct lookup_key){.first = trace->parent_pid});
            if (trace->chosen)
                lookup_put(&chosen, (struct lookup_key){.first = trace->pid}, trace);
        }
    }
    lookup_free(&chosen);
}

bool earlier_run_set_aside(struct destination *destination, const char *digest)
{
    size_t count = destination->earlier_count, chosen_count = 0;
    struct earlier_trace *traces = arena_array(command_arena, count, sizeof *traces);
    for (size_t i = 0; i < count; i++)
        traces[i] = examine(destination->earlier_files[i], digest);
    choose_descendants(traces, count);
    const char **chosen = arena_array(command_arena, count, sizeof *chosen);
    destination->earlier_count = 0;
    for (size_t i = 0; i < count; i++)
        if (traces[i].chosen)
            chosen[chosen_count++] = traces[i].path;
        else
            destination->earlier_files[destination->earlier_count++] = traces[i].path;
    return !chosen_count ||
           set_aside(destination->shown, chosen, chosen_count, "the earlier run", "is");
}

#include "ebpf/session/header.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ebpf/python/process.h"
#include "ebpf/python/remote.h"
#include "trace/write/private_text.h"

static void write_keys(struct writer *writer, enum key key, struct remote_items list)
{
    writer_list(writer, key);
    for (size_t i = 0; i < list.count; i++)
        writer_item(writer, text_from_string(list.items[i].key));
    writer_list_done(writer);
}

static void remember_secrets(struct header *header, struct remote_items words,
                             const char *const *shown)
{
    struct arena *arena = &header->timeline->arena;
    const char **arguments = NULL;
    size_t count = 0;
    for (size_t i = 0; words.count ? i < words.count : shown[i] != NULL; i++)
        ARENA_APPEND(
            arena, arguments, count,
            arena_printf(arena, "%s", (words.count ? words.items[i].key : shown[i]) ?: REDACTED));
    ARENA_APPEND(arena, arguments, count, NULL);
    pid_t pid = header->python->pid;
    const char *const *environment = process_environment(pid, arena);
    /* Once a process has ended, /proc shows nothing of it. Under `run` it had our environment, and
     * its files are still there unless it had a root of its own. */
    const char *root = arena_printf(arena, "/proc/%d/root", pid);
    struct stat ours, theirs;
    if (stat("/", &ours) != 0 || stat(root, &theirs) != 0 ||
        (ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino))
        root = "";
    struct redaction *process = arena_bytes(arena, sizeof *process);
    *process = (struct redaction){
        .arguments = arguments,
        .environment = *environment ? environment : (const char *const *)environ,
        .root = root,
        .directory = header->cwd ? arena_printf(arena, "%s%s", root, header->cwd) : NULL};
    header->timeline->writer->process = process;
}

/* Servers rewrite what /proc shows, but before Python has started there is nothing else. */
static void write_command_line(struct header *header, const struct remote *remote,
                               struct remote_items modules, struct arena *arena)
{
    struct remote_items words =
        remote_list(remote, remote_global(remote, modules, "sys", "orig_argv"));
    const char *executable =
        remote_str(remote, remote_global(remote, modules, "sys", "executable"));
    const char **shown = process_arguments(header->python->pid, arena);
    remember_secrets(header, words, shown);
    private_text_write_arguments(header->timeline->writer);
    if (!executable)
        executable = shown[0] && shown[0][0] == '/' &&
                             redact_path_exists(header->timeline->writer->process, shown[0],
                                                strlen(shown[0]))
                         ? shown[0]
                         : process_link(header->python->pid, "exe", arena);
    writer_string(header->timeline->writer, KEY_EXECUTABLE, executable);
    free(words.items);
}

/* For a Python that is only starting: looks for os.py above its binary, as it is about to. */
static const char *find_landmark(const struct header *header, struct arena *arena)
{
    const struct interpreter *python = &header->python->binary->interpreter;
    const char *path = header->python->path;
    for (int length = (int)strlen(path); length-- > 0;) {
        for (int wide = 0; path[length] == '/' && wide < 2; wide++) {
            const char *file =
                arena_printf(arena, "%.*s/lib%s/python3.%u%s/os.py", length, path, wide ? "64" : "",
                             python->minor, python->layout.free_threaded ? "t" : "");
            if (access(arena_printf(arena, "/proc/%d/root%s", header->python->pid, file), F_OK) ==
                0)
                return file;
        }
    }
    return NULL;
}

static const char *find_stdlib(const struct header *header, const struct remote *remote,
                               struct remote_items modules, struct arena *arena)
{
    const char *file = remote_str(remote, remote_global(remote, modules, "os", "__file__"))
                           ?: find_landmark(header, arena);
    const char *slash = file ? strrchr(file, '/') : NULL;
    return slash ? strings_intern(remote->strings, file, (size_t)(slash - file)) : NULL;
}

void header_write_path(struct header *header)
{
    struct remote remote = remote_of(header->python, &header->timeline->strings);
    struct remote_items modules = remote_dict(&remote, remote_modules(&remote));
    struct remote_items path = remote_list(&remote, remote_global(&remote, modules, "sys", "path"));
    const char *main = remote_str(&remote, remote_global(&remote, modules, "__main__", "__file__"));
    main = main ?: header->timeline->main_file;
    uintptr_t digest = (uintptr_t)main;
    for (size_t i = 0; i < path.count; i++)
        digest = digest * 1000003 + (uintptr_t)path.items[i].key;
    if (digest != header->path_digest && (path.count || !header->path_digest)) {
        struct arena arena = {0};
        header->path_digest = digest;
        writer_metadata(header->timeline->writer, METADATA_PATH,
                        timeline_main_clock(header->timeline), 0);
        if (path.count)
            write_keys(header->timeline->writer, KEY_PATH, path);
        writer_string(header->timeline->writer, KEY_CWD,
                      process_link(header->python->pid, "cwd", &arena) ?: header->cwd);
        writer_string(header->timeline->writer, KEY_MAIN, main);
        writer_done(header->timeline->writer);
        arena_free(&arena);
    }
    header->loads_at_path = header->timeline->loaded.count;
    free(path.items);
    free(modules.items);
}

void header_describe(struct header *header)
{
    const struct interpreter *python = &header->python->binary->interpreter;
    struct writer *writer = header->timeline->writer;
    struct strings *strings = &header->timeline->strings;
    struct remote remote = remote_of(header->python, &header->timeline->strings);
    struct remote_items modules = remote_dict(&remote, remote_modules(&remote));
    struct arena arena = {0};
    header->cwd = intern_string(strings, process_link(header->python->pid, "cwd", &arena));
    header->stdlib = find_stdlib(header, &remote, modules, &arena);

    writer_string(writer, KEY_PYTHON, python->version);
    writer_flag(writer, KEY_FREE_THREADED, python->layout.free_threaded);
    write_command_line(header, &remote, modules, &arena);
    writer_string(writer, KEY_CWD, header->cwd);
    writer_integer(writer, KEY_PARENT_PID, process_status(header->python->pid, "PPid:"));
    if (*writer->identity.parent)
        writer_string(writer, KEY_PARENT_IDENTITY, writer->identity.parent);
    writer_string(writer, KEY_STDLIB, header->stdlib);
    writer_list(writer, KEY_STDLIB_MODULES);
    for (const char *name = python->stdlib_modules; *name; name += strlen(name) + 1)
        writer_item(writer, text_from_string(name));
    writer_list_done(writer);
    write_keys(writer, KEY_PRELOADED, modules);
    for (size_t i = 0; i < modules.count; i++)
        timeline_mark_loaded(header->timeline, modules.items[i].key);
    free(modules.items);
    arena_free(&arena);
}

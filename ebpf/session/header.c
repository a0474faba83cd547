#include "ebpf/session/header.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ebpf/python/process.h"
#include "ebpf/python/remote.h"

static void write_list(struct writer *writer, enum key key, const char *const *items)
{
    writer_list(writer, key);
    for (; items && *items; items++)
        writer_item(writer, text_from_string(*items));
    writer_list_done(writer);
}

static void write_keys(struct writer *writer, enum key key, struct remote_items list)
{
    writer_list(writer, key);
    for (size_t i = 0; i < list.count; i++)
        writer_item(writer, text_from_string(list.items[i].key));
    writer_list_done(writer);
}

/* Servers rewrite what /proc shows, but before Python has started there is nothing else. */
static void write_command_line(struct target *target, const struct remote *remote,
                               struct remote_items modules, struct arena *arena)
{
    struct remote_items words =
        remote_list(remote, remote_global(remote, modules, "sys", "orig_argv"));
    const char *executable =
        remote_str(remote, remote_global(remote, modules, "sys", "executable"));
    const char **shown = process_arguments(target->pid, arena);
    if (words.count)
        write_keys(&target->writer, KEY_ARGV, words);
    else
        write_list(&target->writer, KEY_ARGV, shown);
    if (!executable)
        executable =
            shown[0] && shown[0][0] == '/' ? shown[0] : process_link(target->pid, "exe", arena);
    writer_string(&target->writer, KEY_EXECUTABLE, executable);
    free(words.items);
}

/* For a Python that is only starting: looks for os.py above its binary, as it is about to. */
static const char *find_landmark(const struct target *target, struct arena *arena)
{
    const struct interpreter *python = &target->python.binary->interpreter;
    const char *path = target->python.path;
    for (int length = (int)strlen(path); length-- > 0;) {
        for (int wide = 0; path[length] == '/' && wide < 2; wide++) {
            const char *file =
                arena_printf(arena, "%.*s/lib%s/python3.%u%s/os.py", length, path, wide ? "64" : "",
                             python->minor, layout_is_free_threaded(&python->layout) ? "t" : "");
            if (access(arena_printf(arena, "/proc/%d/root%s", target->pid, file), F_OK) == 0)
                return file;
        }
    }
    return NULL;
}

static const char *find_stdlib(const struct target *target, const struct remote *remote,
                               struct remote_items modules, struct arena *arena)
{
    const char *file = remote_str(remote, remote_global(remote, modules, "os", "__file__"))
                           ?: find_landmark(target, arena);
    const char *slash = file ? strrchr(file, '/') : NULL;
    return slash ? strings_intern(remote->strings, file, (size_t)(slash - file)) : NULL;
}

static struct remote remote_of(struct target *target)
{
    return (struct remote){target->pid, &target->probed.layout, target->probed.runtime,
                           &target->timeline.strings};
}

void header_write_path(struct target *target)
{
    struct remote remote = remote_of(target);
    struct remote_items modules = remote_dict(&remote, remote_modules(&remote));
    struct remote_items path = remote_list(&remote, remote_global(&remote, modules, "sys", "path"));
    const char *main = remote_str(&remote, remote_global(&remote, modules, "__main__", "__file__"));
    main = main ?: target->timeline.main_file;
    uintptr_t digest = (uintptr_t)main;
    for (size_t i = 0; i < path.count; i++)
        digest = digest * 1000003 + (uintptr_t)path.items[i].key;
    if (digest != target->path_digest && (path.count || !target->path_digest)) {
        struct arena arena = {0};
        target->path_digest = digest;
        writer_metadata(&target->writer, METADATA_PATH, timeline_main_clock(&target->timeline), 0);
        if (path.count)
            write_keys(&target->writer, KEY_PATH, path);
        writer_string(&target->writer, KEY_CWD,
                      process_link(target->pid, "cwd", &arena) ?: target->cwd);
        writer_string(&target->writer, KEY_MAIN, main);
        writer_done(&target->writer);
        arena_free(&arena);
    }
    target->loads_at_path = target->timeline.loaded.count;
    free(path.items);
    free(modules.items);
}

void header_describe(struct target *target)
{
    const struct interpreter *python = &target->python.binary->interpreter;
    struct writer *writer = &target->writer;
    struct strings *strings = &target->timeline.strings;
    struct remote remote = remote_of(target);
    struct remote_items modules = remote_dict(&remote, remote_modules(&remote));
    struct arena arena = {0};
    target->cwd = intern_string(strings, process_link(target->pid, "cwd", &arena));
    target->stdlib = find_stdlib(target, &remote, modules, &arena);

    writer_string(writer, KEY_PYTHON, python->version);
    writer_flag(writer, KEY_FREE_THREADED, layout_is_free_threaded(&python->layout));
    write_command_line(target, &remote, modules, &arena);
    writer_string(writer, KEY_CWD, target->cwd);
    writer_integer(writer, KEY_PARENT_PID, process_status(target->pid, "PPid:"));
    writer_string(writer, KEY_STDLIB, target->stdlib);
    writer_list(writer, KEY_STDLIB_MODULES);
    for (const char *name = python->stdlib_modules; *name; name += strlen(name) + 1)
        writer_item(writer, text_from_string(name));
    writer_list_done(writer);
    write_keys(writer, KEY_PRELOADED, modules);
    for (size_t i = 0; i < modules.count; i++)
        timeline_mark_loaded(&target->timeline, modules.items[i].key);
    free(modules.items);
    arena_free(&arena);
}

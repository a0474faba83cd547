#include "analysis/doctor/launch.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/doctor/places.h"

enum {
    MOST_OPTIONS = 200,
    MOST_COMMAND_BYTES = 4096
};

static const char *with_word(struct doctor *doctor, const char *text, const char *word)
{
    return SAY(doctor, "%s %s", text, words_shell_quoted(doctor->arena, word));
}

static bool is_worker(const struct process *process)
{
    const struct string_list *argv = arg_list(process->header, KEY_ARGV);
    for (size_t i = 1; i < argv->count; i++)
        if (strcmp(argv->items[i - 1], "-c") == 0)
            return text_after(argv->items[i], "from multiprocessing.");
    return false;
}

/* Reads a word such as -Bm, and its value, which may be the next. Returns how many it took. */
static size_t take_option(struct doctor *doctor, struct launch *launch, const char *word,
                          const char *next)
{
    if (word[1] == '-') {
        bool has_value = strcmp(word, "--check-hash-based-pycs") == 0;
        launch->options = with_word(doctor, launch->options, word);
        if (has_value)
            launch->options = with_word(doctor, launch->options, next);
        return 1 + has_value;
    }
    size_t flags = strcspn(word, "cmWX");
    launch->isolated |= strcspn(word, "EI") < flags;
    if (flags > 1)
        launch->options = with_word(doctor, launch->options, SAY(doctor, "%.*s", (int)flags, word));
    char letter = word[flags];
    if (!letter)
        return 1;
    const char *value = word[flags + 1] ? word + flags + 1 : next;
    const char *option = with_word(doctor, SAY(doctor, " -%c", letter), value);
    if (letter == 'm')
        launch->module = value;
    if (letter == 'm' || letter == 'c')
        launch->program = option;
    else if (!text_after(value, "importtrace"))
        launch->options = SAY(doctor, "%s%s", launch->options, option);
    return word[flags + 1] ? 1 : 2;
}

static const char *words_from(struct doctor *doctor, const struct string_list *argv, size_t first)
{
    const char **words = memory_array(argv->count, sizeof *words);
    size_t size = 1;
    for (size_t i = first; i < argv->count; i++)
        size += 1 + strlen(words[i] = words_shell_quoted(doctor->arena, argv->items[i]));
    char *text = arena_array(doctor->arena, size, 1), *end = text;
    for (size_t i = first; i < argv->count; i++)
        end = stpcpy(stpcpy(end, " "), words[i]);
    free(words);
    return text;
}

static struct launch parse(struct doctor *doctor, const struct process *process)
{
    for (size_t left = doctor->profile->process_count;
         left && process->parent && is_worker(process); left--)
        process = process->parent;
    const struct string_list *argv = arg_list(process->header, KEY_ARGV);
    struct launch launch = {.process = process, .prefix = "", .options = "", .arguments = ""};
    const char *python = argv->count ? argv->items[0] : "python";
    const char *below = path_below(arg_text(process->header, KEY_CWD), python);
    launch.python = words_shell_quoted(doctor->arena, below && strchr(below, '/') ? below : python);
    size_t i = 1;
    while (i < argv->count && i < MOST_OPTIONS && !launch.program) {
        const char *word = argv->items[i];
        if (word[0] != '-' || !word[1])
            launch.program = with_word(doctor, "", argv->items[i++]);
        else
            i += take_option(doctor, &launch, word, i + 1 < argv->count ? argv->items[i + 1] : "");
    }
    launch.arguments = words_from(doctor, argv, i);
    return launch;
}

struct launch launch_of(struct doctor *doctor, const struct process *process)
{
    struct lookup_key key = {.first = (uintptr_t)process};
    struct launch *launch = lookup_get(&doctor->launches, key);
    if (!launch) {
        launch = arena_bytes(doctor->arena, sizeof *launch);
        *launch = parse(doctor, process);
        lookup_put(&doctor->launches, key, launch);
    }
    return *launch;
}

static const char *started_in(struct doctor *doctor, const struct process *process)
{
    return path_from(doctor->arena, "/", arg_text_or(process->header, KEY_CWD, ""));
}

const char *launch_path(struct doctor *doctor, const struct launch *launch, const char *path)
{
    const char *relative = path_between(doctor->arena, started_in(doctor, launch->process), path);
    relative = *relative == '-' ? SAY(doctor, "./%s", relative) : relative;
    return words_shell_quoted(doctor->arena, text_after(relative, "../../..") ? path : relative);
}

void launch_add_path(struct doctor *doctor, struct launch *launch, const char *folder,
                     const char *second)
{
    const char *value = launch_path(doctor, launch, folder);
    if (second)
        value = SAY(doctor, "%s:%s", value, launch_path(doctor, launch, second));

    /* Until the program's folder is added, sys.path has only PYTHONPATH before the library. */
    const struct process *process = launch->process;
    const struct args *first = process->path_count ? process->paths[0].args : NULL;
    const struct string_list *entries =
        arg_list(arg_text(first, KEY_MAIN) ? NULL : first, KEY_PATH);
    for (size_t i = 0; i < entries->count && entries->items[i][0] == '/'; i++) {
        if (text_after(basename(entries->items[i]), "python3"))
            break;
        value = SAY(doctor, "%s:%s", value, launch_path(doctor, launch, entries->items[i]));
    }
    launch->prefix = SAY(doctor, "PYTHONPATH=%s ", value);
    if (launch->isolated)
        launch->program = NULL;
}

void launch_as_module(struct doctor *doctor, struct launch *launch, const char *root,
                      const char *module, const char *extra)
{
    const char *here = started_in(doctor, launch->process);
    launch->program = SAY(doctor, " -m %s", words_shell_quoted(doctor->arena, module));
    /* A profiler or debugger may have run the script, and what comes before it is the tool's. */
    const struct string_list *argv = arg_list(launch->process->header, KEY_ARGV);
    for (size_t i = 1; i < argv->count && i < MOST_OPTIONS; i++) {
        const char *name =
            path_as_name(doctor->arena, root, path_from(doctor->arena, here, argv->items[i]));
        if (name && strcmp(name, module) == 0 && strcmp(name_tail(argv->items[i]), "py") == 0) {
            launch->arguments = words_from(doctor, argv, i + 1);
            break;
        }
    }
    extra = extra && strcmp(extra, here) != 0 ? extra : NULL;
    if (strcmp(root, here) == 0) {
        if (extra || launch->isolated)
            launch_add_path(doctor, launch, root, extra);
    } else if (module_file_in(doctor, here, name_head(doctor->arena, module))) {
        /* From here, app/app.py would hide the package app. */
        launch->prefix = SAY(doctor, "cd %s && ", launch_path(doctor, launch, root));
        launch->python = words_shell_quoted(
            doctor->arena, arg_text_or(launch->process->header, KEY_EXECUTABLE, "python"));
    } else {
        launch_add_path(doctor, launch, root, extra);
    }
}

const char *launch_rename(struct doctor *doctor, const struct span *span, const char *from,
                          const char *to)
{
    struct launch launch = launch_of(doctor, process_of(span));
    return SAY(doctor, "mv -n %s %s", launch_path(doctor, &launch, from),
               launch_path(doctor, &launch, to));
}

const char *launch_command(struct doctor *doctor, const struct launch *launch)
{
    if (!launch->program || strnlen(launch->arguments, MOST_COMMAND_BYTES) == MOST_COMMAND_BYTES)
        return NULL;
    const char *command = SAY(doctor, "%s%s%s%s%s", launch->prefix, launch->python, launch->options,
                              launch->program, launch->arguments);
    return strchr(command, '\n') ? NULL : command;
}

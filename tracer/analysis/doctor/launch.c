#include "analysis/doctor/launch.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/doctor/places.h"

enum {
    MOST_OPTIONS = 200,
    MOST_COMMAND_BYTES = 4096
};

static const char *with_word(struct exam *exam, const char *text, const char *word)
{
    return SAY(exam, "%s %s", text, words_shell_quoted(exam->arena, word));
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
static size_t take_option(struct exam *exam, struct launch *launch, const char *word,
                          const char *next)
{
    if (word[1] == '-') {
        bool has_value = strcmp(word, "--check-hash-based-pycs") == 0;
        launch->options = with_word(exam, launch->options, word);
        if (has_value)
            launch->options = with_word(exam, launch->options, next);
        return 1 + has_value;
    }
    size_t flags = strcspn(word, "cmWX");
    launch->isolated |= strcspn(word, "EI") < flags;
    if (flags > 1)
        launch->options = with_word(exam, launch->options, SAY(exam, "%.*s", (int)flags, word));
    char letter = word[flags];
    if (!letter)
        return 1;
    const char *value = word[flags + 1] ? word + flags + 1 : next;
    const char *option = with_word(exam, SAY(exam, " -%c", letter), value);
    if (letter == 'm')
        launch->module = value;
    if (letter == 'm' || letter == 'c')
        launch->program = option;
    else if (!text_after(value, "importtrace"))
        launch->options = SAY(exam, "%s%s", launch->options, option);
    return word[flags + 1] ? 1 : 2;
}

static const char *words_from(struct exam *exam, const struct string_list *argv, size_t first)
{
    const char **words = memory_array(argv->count, sizeof *words);
    size_t size = 1;
    for (size_t i = first; i < argv->count; i++)
        size += 1 + strlen(words[i] = words_shell_quoted(exam->arena, argv->items[i]));
    char *text = arena_array(exam->arena, size, 1), *end = text;
    for (size_t i = first; i < argv->count; i++)
        end = stpcpy(stpcpy(end, " "), words[i]);
    free(words);
    return text;
}

static struct launch parse(struct exam *exam, const struct process *process)
{
    for (size_t left = exam->profile->process_count; left && process->parent && is_worker(process);
         left--)
        process = process->parent;
    const struct string_list *argv = arg_list(process->header, KEY_ARGV);
    struct launch launch = {.process = process, .prefix = "", .options = "", .arguments = ""};
    const char *python = argv->count ? argv->items[0] : "python";
    const char *below = path_below(arg_text(process->header, KEY_CWD), python);
    launch.python = words_shell_quoted(exam->arena, below && strchr(below, '/') ? below : python);
    size_t i = 1;
    while (i < argv->count && i < MOST_OPTIONS && !launch.program) {
        const char *word = argv->items[i];
        if (word[0] != '-' || !word[1])
            launch.program = with_word(exam, "", argv->items[i++]);
        else
            i += take_option(exam, &launch, word, i + 1 < argv->count ? argv->items[i + 1] : "");
    }
    launch.arguments = words_from(exam, argv, i);
    return launch;
}

struct launch launch_of(struct exam *exam, const struct process *process)
{
    struct lookup_key key = {.first = (uintptr_t)process};
    struct launch *launch = lookup_get(&exam->launches, key);
    if (!launch) {
        launch = arena_bytes(exam->arena, sizeof *launch);
        *launch = parse(exam, process);
        lookup_put(&exam->launches, key, launch);
    }
    return *launch;
}

static const char *started_in(struct exam *exam, const struct process *process)
{
    return path_from(exam->arena, "/", arg_text_or(process->header, KEY_CWD, ""));
}

const char *launch_path(struct exam *exam, const struct launch *launch, const char *path)
{
    const char *relative = path_between(exam->arena, started_in(exam, launch->process), path);
    relative = *relative == '-' ? SAY(exam, "./%s", relative) : relative;
    return words_shell_quoted(exam->arena, text_after(relative, "../../..") ? path : relative);
}

void launch_add_path(struct exam *exam, struct launch *launch, const char *folder,
                     const char *second)
{
    const char *value = launch_path(exam, launch, folder);
    if (second)
        value = SAY(exam, "%s:%s", value, launch_path(exam, launch, second));

    /* Until the program's folder is added, sys.path has only PYTHONPATH before the library. */
    const struct process *process = launch->process;
    const struct args *first = process->path_count ? process->paths[0].args : NULL;
    const struct string_list *entries =
        arg_list(arg_text(first, KEY_MAIN) ? NULL : first, KEY_PATH);
    for (size_t i = 0; i < entries->count && entries->items[i][0] == '/'; i++) {
        if (text_after(basename(entries->items[i]), "python3"))
            break;
        value = SAY(exam, "%s:%s", value, launch_path(exam, launch, entries->items[i]));
    }
    launch->prefix = SAY(exam, "PYTHONPATH=%s ", value);
    if (launch->isolated)
        launch->program = NULL;
}

void launch_as_module(struct exam *exam, struct launch *launch, const char *root,
                      const char *module, const char *extra)
{
    const char *here = started_in(exam, launch->process);
    launch->program = SAY(exam, " -m %s", words_shell_quoted(exam->arena, module));
    /* A profiler or debugger may have run the script, and what comes before it is the tool's. */
    const struct string_list *argv = arg_list(launch->process->header, KEY_ARGV);
    for (size_t i = 1; i < argv->count && i < MOST_OPTIONS; i++) {
        const char *name =
            path_as_name(exam->arena, root, path_from(exam->arena, here, argv->items[i]));
        if (name && strcmp(name, module) == 0 && strcmp(name_tail(argv->items[i]), "py") == 0) {
            launch->arguments = words_from(exam, argv, i + 1);
            break;
        }
    }
    extra = extra && strcmp(extra, here) != 0 ? extra : NULL;
    if (strcmp(root, here) == 0) {
        if (extra || launch->isolated)
            launch_add_path(exam, launch, root, extra);
    } else if (module_file_in(exam, here, name_head(exam->arena, module))) {
        /* From here, app/app.py would hide the package app. */
        launch->prefix = SAY(exam, "cd %s && ", launch_path(exam, launch, root));
        launch->python = words_shell_quoted(
            exam->arena, arg_text_or(launch->process->header, KEY_EXECUTABLE, "python"));
    } else {
        launch_add_path(exam, launch, root, extra);
    }
}

const char *launch_rename(struct exam *exam, const struct span *span, const char *from,
                          const char *to)
{
    struct launch launch = launch_of(exam, process_of(span));
    return SAY(exam, "mv -n %s %s", launch_path(exam, &launch, from),
               launch_path(exam, &launch, to));
}

const char *launch_command(struct exam *exam, const struct launch *launch)
{
    if (!launch->program || strnlen(launch->arguments, MOST_COMMAND_BYTES) == MOST_COMMAND_BYTES)
        return NULL;
    const char *command = SAY(exam, "%s%s%s%s%s", launch->prefix, launch->python, launch->options,
                              launch->program, launch->arguments);
    return strchr(command, '\n') ? NULL : command;
}

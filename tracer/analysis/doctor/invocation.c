#include "analysis/doctor/invocation.h"

#include <string.h>

#include "analysis/doctor/module_files.h"

enum {
    MOST_OPTIONS = 200,
    MOST_COMMAND_BYTES = 4096
};

static const char *with_word(struct doctor *doctor, const char *text, const char *word)
{
    return FORMAT(doctor, "%s %s", text, words_shell_quoted(doctor->arena, word));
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
static size_t take_option(struct doctor *doctor, struct invocation *invocation, const char *word,
                          const char *next)
{
    if (word[1] == '-') {
        bool has_value = strcmp(word, "--check-hash-based-pycs") == 0;
        invocation->options = with_word(doctor, invocation->options, word);
        if (has_value)
            invocation->options = with_word(doctor, invocation->options, next);
        return 1 + has_value;
    }
    size_t flags = strcspn(word, "cmWX");
    invocation->isolated |= strcspn(word, "EI") < flags;
    if (flags > 1)
        invocation->options =
            with_word(doctor, invocation->options, FORMAT(doctor, "%.*s", (int)flags, word));
    char letter = word[flags];
    if (!letter)
        return 1;
    const char *value = word[flags + 1] ? word + flags + 1 : next;
    const char *option = with_word(doctor, FORMAT(doctor, " -%c", letter), value);
    if (letter == 'm')
        invocation->module = value;
    if (letter == 'm' || letter == 'c')
        invocation->program = option;
    else if (!text_after(value, "importtrace"))
        invocation->options = FORMAT(doctor, "%s%s", invocation->options, option);
    return word[flags + 1] ? 1 : 2;
}

static const char *words_from(struct doctor *doctor, const struct string_list *argv, size_t first)
{
    const char **words = arena_array(doctor->arena, argv->count, sizeof *words);
    size_t size = 1;
    for (size_t i = first; i < argv->count; i++)
        size += 1 + strlen(words[i] = words_shell_quoted(doctor->arena, argv->items[i]));
    char *text = arena_array(doctor->arena, size, 1), *end = text;
    for (size_t i = first; i < argv->count; i++)
        end = stpcpy(stpcpy(end, " "), words[i]);
    return text;
}

static struct invocation parse(struct doctor *doctor, const struct process *process)
{
    for (size_t left = doctor->profile->process_count;
         left && process->parent && is_worker(process); left--)
        process = process->parent;
    const struct string_list *argv = arg_list(process->header, KEY_ARGV);
    struct invocation invocation = {
        .process = process, .prefix = "", .options = "", .arguments = ""};
    const char *python = argv->count ? argv->items[0] : "python";
    const char *below = path_below(arg_text(process->header, KEY_CWD), python);
    invocation.python =
        words_shell_quoted(doctor->arena, below && strchr(below, '/') ? below : python);
    size_t i = 1;
    while (i < argv->count && i < MOST_OPTIONS && !invocation.program) {
        const char *word = argv->items[i];
        if (word[0] != '-' || !word[1])
            invocation.program = with_word(doctor, "", argv->items[i++]);
        else
            i += take_option(doctor, &invocation, word,
                             i + 1 < argv->count ? argv->items[i + 1] : "");
    }
    invocation.arguments = words_from(doctor, argv, i);
    return invocation;
}

struct invocation invocation_of(struct doctor *doctor, const struct process *process)
{
    struct lookup_key key = lookup_key_of(process);
    struct invocation *invocation = lookup_get(&doctor->invocations, key);
    if (!invocation) {
        invocation = arena_bytes(doctor->arena, sizeof *invocation);
        *invocation = parse(doctor, process);
        lookup_put(&doctor->invocations, key, invocation);
    }
    return *invocation;
}

static const char *started_in(struct doctor *doctor, const struct process *process)
{
    return path_from(doctor->arena, "/", arg_text_or(process->header, KEY_CWD, ""));
}

const char *invocation_path(struct doctor *doctor, const struct invocation *invocation,
                            const char *path)
{
    const char *relative =
        path_between(doctor->arena, started_in(doctor, invocation->process), path);
    relative = *relative == '-' ? FORMAT(doctor, "./%s", relative) : relative;
    return words_shell_quoted(doctor->arena, text_after(relative, "../../..") ? path : relative);
}

void invocation_add_path(struct doctor *doctor, struct invocation *invocation, const char *folder,
                         const char *second)
{
    const char *value = invocation_path(doctor, invocation, folder);
    if (second)
        value = FORMAT(doctor, "%s:%s", value, invocation_path(doctor, invocation, second));

    /* Until the program's folder is added, sys.path has only PYTHONPATH before the library. */
    const struct process *process = invocation->process;
    const struct args *first = process->path_count ? process->paths[0].args : NULL;
    const struct string_list *entries =
        arg_list(arg_text(first, KEY_MAIN) ? NULL : first, KEY_PATH);
    for (size_t i = 0; i < entries->count && entries->items[i][0] == '/'; i++) {
        if (text_after(basename(entries->items[i]), "python3"))
            break;
        value =
            FORMAT(doctor, "%s:%s", value, invocation_path(doctor, invocation, entries->items[i]));
    }
    invocation->prefix = FORMAT(doctor, "PYTHONPATH=%s ", value);
    if (invocation->isolated)
        invocation->program = NULL;
}

void invocation_as_module(struct doctor *doctor, struct invocation *invocation, const char *root,
                          const char *module, const char *extra)
{
    const char *here = started_in(doctor, invocation->process);
    invocation->program = with_word(doctor, " -m", module);
    /* A profiler or debugger may have run the script, and what comes before it is the tool's. */
    const struct string_list *argv = arg_list(invocation->process->header, KEY_ARGV);
    for (size_t i = 1; i < argv->count && i < MOST_OPTIONS; i++) {
        const char *name =
            path_as_name(doctor->arena, root, path_from(doctor->arena, here, argv->items[i]));
        if (name && strcmp(name, module) == 0 && strcmp(name_tail(argv->items[i]), "py") == 0) {
            invocation->arguments = words_from(doctor, argv, i + 1);
            break;
        }
    }
    extra = extra && strcmp(extra, here) != 0 ? extra : NULL;
    if (strcmp(root, here) == 0) {
        if (extra || invocation->isolated)
            invocation_add_path(doctor, invocation, root, extra);
    } else if (module_file_in(doctor, here, name_head(doctor->arena, module))) {
        /* From here, app/app.py would hide the package app. */
        invocation->prefix = FORMAT(doctor, "cd %s && ", invocation_path(doctor, invocation, root));
        invocation->python = words_shell_quoted(
            doctor->arena, arg_text_or(invocation->process->header, KEY_EXECUTABLE, "python"));
    } else {
        invocation_add_path(doctor, invocation, root, extra);
    }
}

const char *invocation_rename(struct doctor *doctor, const struct span *span, const char *from,
                              const char *to)
{
    struct invocation invocation = invocation_of(doctor, process_of(span));
    return FORMAT(doctor, "mv -n %s %s", invocation_path(doctor, &invocation, from),
                  invocation_path(doctor, &invocation, to));
}

const char *invocation_command(struct doctor *doctor, const struct invocation *invocation)
{
    if (!invocation->program ||
        strnlen(invocation->arguments, MOST_COMMAND_BYTES) == MOST_COMMAND_BYTES)
        return NULL;
    const char *command = FORMAT(doctor, "%s%s%s%s%s", invocation->prefix, invocation->python,
                                 invocation->options, invocation->program, invocation->arguments);
    return strchr(command, '\n') ? NULL : command;
}

const char *invocation_with_module(struct doctor *doctor, const struct span *span,
                                   const char *module)
{
    struct invocation invocation = invocation_of(doctor, process_of(span));
    invocation.program = with_word(doctor, " -m", module);
    return invocation_command(doctor, &invocation);
}

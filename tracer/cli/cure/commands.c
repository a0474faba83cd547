#include "cli/cure/commands.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/words.h"
#include "cli/run/launch_line.h"

enum {
    MOST_PYTHONS = 3
};

/* Before 3.11 there is no -P, and -I would also hide PYTHONPATH and the user's site-packages. */
#define DROP_FIRST_ENTRY "import sys; del sys.path[0]"
#define RUN_WITH(function, more)                                                                   \
    DROP_FIRST_ENTRY ", sys.argv[0]; import runpy; runpy." function                                \
                     "(sys.argv[0], run_name=\"__main__\"" more ")"

struct words {
    const char **items;
    size_t count;
};

static void add(struct words *words, const char *word)
{
    ARENA_APPEND(command_arena, words->items, words->count, word);
}

static const char *const *ended_with(struct words *words, const char *const *rest)
{
    for (; *rest; rest++)
        add(words, *rest);
    add(words, NULL);
    return words->items;
}

static bool is_python_itself(const struct launch_line *line)
{
    return line->direct && strcmp(line->direct, line->program) == 0;
}

/* Every name of one environment's Python gives the same text. */
static const char *environment_of(const char *python)
{
    char real[PATH_MAX];
    const char *settings =
        arena_printf(command_arena, "%s/../pyvenv.cfg", path_folder(command_arena, python));
    return realpath(settings, real) || realpath(python, real)
               ? arena_printf(command_arena, "%s", real)
               : python;
}

static glob_t find_in(const char *folder, const char *pattern)
{
    glob_t found = {0};
    glob(
        arena_printf(command_arena, "%s/%s", backslashed(command_arena, folder, "*?[\\{"), pattern),
        0, NULL, &found);
    return found;
}

static bool seems_to_have(const char *folder, const char *module)
{
    const char *name = backslashed(command_arena, name_head(command_arena, module), "*?[\\");
    glob_t found =
        find_in(folder, arena_printf(command_arena, "../lib/python3*/*-packages/%s*", name));
    bool has = found.gl_pathc;
    globfree(&found);
    return has;
}

static void find_pythons(struct cures *found, struct strings *seen, const char *pattern,
                         const char *missing)
{
    for (char *rest = arena_printf(command_arena, "%s", getenv("PATH") ?: ""); rest;) {
        const char *folder = strsep(&rest, ":");
        glob_t pythons = *folder == '/' ? find_in(folder, pattern) : (glob_t){0};
        for (size_t i = 0; i < pythons.gl_pathc; i++) {
            const char *python = arena_printf(command_arena, "%s", pythons.gl_pathv[i]);
            const char *key = environment_of(python);
            if (access(python, X_OK) != 0 || strings_find(seen, key, strlen(key)))
                continue;
            strings_intern(seen, key, strlen(key));
            ARENA_APPEND(command_arena, found->items, found->count,
                         (struct cure){CURE_OTHER_PYTHON, missing && seems_to_have(folder, missing),
                                       .python = python});
        }
        globfree(&pythons);
    }
}

void cures_add_pythons(struct cures *cures, const char *const *command, const char *missing)
{
    struct launch_line line = launch_line_read((char *const *)command);
    if (!line.direct)
        return;
    struct cures found = {0};
    struct strings seen = {0};
    strings_intern(&seen, environment_of(line.direct), strlen(environment_of(line.direct)));
    static const char *const names[] = {"python3", "python3.[0-9]", "python3.[0-9][0-9]"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        find_pythons(&found, &seen, names[i], missing);
    strings_free(&seen);
    size_t end = cures->count + MOST_PYTHONS;
    for (int indicated = 1; indicated >= 0; indicated--)
        for (size_t i = 0; i < found.count && cures->count < end; i++)
            if (found.items[i].is_indicated == indicated)
                ARENA_APPEND(command_arena, cures->items, cures->count, found.items[i]);
}

/* `rest` follows the interpreter. NULL if no script, -m or -c is among its words. */
static const char *const *without_first_entry(struct words *words, const char *const *rest)
{
    for (; *rest && **rest == '-' && !strchr("cm", (*rest)[1]); rest++) {
        add(words, *rest);
        if (rest[1] && TEXT_IS_ONE_OF(*rest, "-X", "-W"))
            add(words, *++rest);
    }
    if (!*rest || strcmp(*rest, "-") == 0)
        return NULL;
    add(words, "-c");
    if (**rest != '-') {
        add(words, RUN_WITH("run_path", ""));
        return ended_with(words, rest);
    }
    bool is_code = (*rest)[1] == 'c';
    const char *value = (*rest)[2] ? *rest + 2 : *++rest;
    if (!value)
        return NULL;
    if (!is_code)
        add(words, RUN_WITH("run_module", ", alter_sys=True"));
    add(words, is_code ? arena_printf(command_arena, DROP_FIRST_ENTRY "\n%s", value) : value);
    return ended_with(words, rest + 1);
}

static const char *const *changed_words(struct cure *cure, const char *const *command, long minor)
{
    struct launch_line line = launch_line_read((char *const *)command);
    struct words words = {0};
    if (cure->kind == CURE_NO_PYTHONPATH) {
        cure->change = "Run it without PYTHONPATH";
    } else if (cure->kind == CURE_OTHER_PYTHON) {
        cure->change = arena_printf(command_arena, "Run it with %s", cure->python);
        add(&words, cure->python);
        if (!is_python_itself(&line))
            add(&words, line.program);
        command++;
    } else {
        cure->change = "Keep the script's folder, or the working directory, off sys.path";
        if (minor < 11 && !is_python_itself(&line))
            return NULL;
        add(&words, is_python_itself(&line) ? *command++ : "env");
        if (minor < 11)
            return without_first_entry(&words, command);
        add(&words, is_python_itself(&line) ? "-P" : "PYTHONSAFEPATH=1");
    }
    return ended_with(&words, command);
}

const char *const *cure_command(struct cure *cure, const char *const *command, long minor)
{
    const char *const *words = changed_words(cure, command, minor);
    cure->command = cure->kind == CURE_NO_PYTHONPATH ? "env -u PYTHONPATH" : "";
    for (size_t i = 0; words && words[i]; i++)
        cure->command =
            arena_printf(command_arena, "%s%s%s", cure->command, *cure->command ? " " : "",
                         words_shell_quoted(command_arena, words[i]));
    return words;
}

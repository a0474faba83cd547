#include "cli/run/launch_line.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"

struct words {
    const char **items;
    size_t count;
};

/* Splitting arguments too finds the Python in `sh -c 'python -I app.py'`. */
static void add_words(struct words *words, const char *text)
{
    char *rest = arena_printf(command_arena, "%s", text);
    for (char *word; (word = strtok_r(rest, " \t\r\n;&|()\"'", &rest));)
        ARENA_APPEND(command_arena, words->items, words->count, word);
}

static const char *find_program(const char *name)
{
    const char *path = strchr(name, '/') ? NULL : getenv("PATH");
    for (char *rest = path ? arena_printf(command_arena, "%s", path) : NULL; rest;) {
        const char *folder = strsep(&rest, ":");
        const char *candidate = arena_printf(command_arena, "%s/%s", *folder ? folder : ".", name);
        if (access(candidate, X_OK) == 0)
            return candidate;
    }
    return name;
}

static void add_interpreter(struct words *words, const char *program)
{
    char line[256];
    FILE *file = fopen(program, "re");
    if (file && fgets(line, sizeof line, file) && strncmp(line, "#!", 2) == 0)
        add_words(words, line + 2);
    if (file)
        fclose(file);
}

static bool names_python(const char *word)
{
    const char *name = basename(word);
    const char *rest =
        text_after(name, "python") ?: text_after(name, "pypy") ?: text_after(name, "graalpy");
    if (!rest)
        return false;
    rest += strspn(rest, "0123456789.");
    return !rest[strspn(rest, "dt")];
}

static void read_flags(struct launch_line *line, const struct words *words, size_t first)
{
    for (size_t i = first; i < words->count && words->items[i][0] == '-'; i++) {
        const char *letter = words->items[i] + 1;
        for (; *letter && !strchr("-cmWX", *letter); letter++)
            if (strchr("SIE", *letter) && line->blocking_flag != 'S')
                line->blocking_flag = *letter;
        if (*letter == 'c' || *letter == 'm')
            return;
        if (*letter != 'W' && *letter != 'X')
            continue;
        const char *value = letter[1] ? letter + 1 : ++i < words->count ? words->items[i] : "";
        if (*letter == 'X' &&
            (strcmp(value, "importtrace") == 0 || text_after(value, "importtrace=")))
            line->option = value;
    }
}

struct launch_line launch_line_read(char *const *command)
{
    struct launch_line line = {.program = find_program(command[0])};
    struct words words = {0};
    add_interpreter(&words, line.program);
    ARENA_APPEND(command_arena, words.items, words.count, line.program);
    for (size_t i = 1; command[i]; i++)
        add_words(&words, command[i]);
    for (size_t i = 0; i < words.count && !line.python; i++) {
        if (!names_python(words.items[i]))
            continue;
        line.python = words.items[i];
        if (i == 0 || (i == 1 && strcmp(basename(words.items[0]), "env") == 0))
            line.direct = find_program(line.python);
        read_flags(&line, &words, i + 1);
    }
    return line;
}

const char *launch_line_why_untraced(const struct launch_line *line)
{
    if (line->blocking_flag == 'S')
        return arena_printf(command_arena,
                            "%s runs with -S, which skips the site module that starts the "
                            "recorder. Leave out -S, or use 'importtrace run --ebpf'.",
                            line->python);
    if (line->option)
        return arena_printf(command_arena,
                            "%s has -X %s, which sends the trace elsewhere. Leave it out.",
                            line->python, line->option);
    if (line->blocking_flag)
        return arena_printf(command_arena,
                            "%s runs with -%c, which ignores the variable IMPORTTRACE. Leave out "
                            "-%c, or give it -X importtrace=PATH instead of using 'run'.",
                            line->python, line->blocking_flag, line->blocking_flag);
    if (line->direct)
        return arena_printf(command_arena,
                            "%s ended before the recorder started, or it could not write.",
                            line->python);
    return arena_printf(command_arena,
                        "%s is not Python, and started no Python that could be traced. One that "
                        "has -S, -I or -E, or a new environment (env -i, sudo, tox, a container), "
                        "is out of reach of all but 'importtrace run --ebpf'.",
                        line->program);
}

#include "trace/write/launch/launch.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/schema.h"
#include "trace/write/launch/makefile.h"
#include "trace/write/launch/shell.h"
#include "trace/write/program.h"

enum {
    MOST_DEPTH = 8,
    MOST_FILES = 200, /* looked into for one command */
    LINE_BYTES = 256,
    SCRIPT_BYTES = 32 * 1024,
    WORD_SPACE_BYTES = 4 * SCRIPT_BYTES
};

#define SHELLS " sh bash dash ash ksh zsh "
/* Each runs the command that follows its own options. */
#define LAUNCHERS " env nice nohup timeout time stdbuf setsid sudo xargs taskset ionice chrt flock "
/* Each runs the command that follows `run`, in an environment of its own choice. */
#define RUNNERS " uv poetry pdm pipenv hatch pixi rye conda mamba micromamba "
#define KEYWORDS " exec if then elif else while until do time ! { "

struct search {
    python_visitor *visit;
    void *context;
    int files;
};

/* What holds for one command. It is on the heap, since a thread's stack may be small. */
struct step {
    struct search *search;
    struct python_start start;
    struct variables variables;
    int depth;
    char path[PATH_MAX], other_path[PATH_MAX], line[LINE_BYTES];
    char directory[PATH_MAX], path_setting[2 * PATH_MAX]; /* as a shell has changed them */
    const char *words[SHELL_MOST_WORDS];
};

static void follow(const struct step *outer, const char *program, const char **words);

static bool is_among(const char *name, const char *names)
{
    size_t length = strlen(name);
    for (const char *at = names; length && (at = strstr(at + 1, name));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static const char *variable(const struct step *step, const char *name)
{
    return variables_get(&step->variables, name, strlen(name));
}

static bool is_file(const struct step *step, const char *folder, int length, const char *name,
                    int access_mode, char path[PATH_MAX])
{
    bool absolute = *(length ? folder : name) == '/';
    struct stat status;
    return snprintf(path, PATH_MAX, "%s%s%.*s%s%s", absolute ? "" : step->start.directory,
                    absolute ? "" : "/", length, folder, length ? "/" : "", name) < PATH_MAX &&
           stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, access_mode) == 0;
}

static bool find_program(const struct step *step, const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return is_file(step, "", 0, name, X_OK, path);
    for (const char *folder = variable(step, "PATH") ?: "/usr/local/bin:/usr/bin:/bin";;) {
        const char *end = strchrnul(folder, ':');
        if (is_file(step, folder, (int)(end - folder), name, X_OK, path))
            return true;
        if (!*end)
            return false;
        folder = end + 1;
    }
}

static void read_start(const char *path, char *text, size_t size)
{
    int number = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t length = number < 0 ? 0 : read(number, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (number >= 0)
        close(number);
}

static void read_module(struct step *step, const char *format, const char *text)
{
    int end = 0;
    if (text && sscanf(text, format, step->line, &end) == 1 && end)
        step->start.module = step->line;
}

static void read_python_option(struct python_start *start, char letter, const char *value)
{
    if (letter == 'S')
        start->ignore_flag = REASON_NO_SITE;
    else if ((letter == 'I' || letter == 'E') && !start->ignore_flag)
        start->ignore_flag = letter == 'I' ? REASON_ISOLATED : REASON_NO_VARIABLES;
    else if (letter == 'X' && strcmp(value, "importtrace") == 0)
        start->option = "1";
    else if (letter == 'X' && strncmp(value, "importtrace=", strlen("importtrace=")) == 0)
        start->option = value + strlen("importtrace=");
}

/* False if Python would only print its version or its help, and import nothing. */
static bool read_python_arguments(struct step *step, const char **words)
{
    for (; *words && **words == '-' && (*words)[1]; words++) {
        const char *letter = *words + 1;
        if (strcmp(letter, "-version") == 0 || strncmp(letter, "-help", strlen("-help")) == 0)
            return false;
        for (; *letter && !strchr("-cmWX", *letter); letter++) {
            if (strchr("Vh?", *letter))
                return false;
            read_python_option(&step->start, *letter, "");
        }
        if (!*letter || *letter == '-')
            continue;
        const char *value = letter[1] ? letter + 1 : words[1] ? *++words : "";
        read_python_option(&step->start, *letter, value);
        if (*letter == 'm')
            read_module(step, "%200[A-Za-z0-9_.]%n", value);
        if (*letter == 'c')
            read_module(step, "from %200[A-Za-z0-9_.] import main%n", strstr(value, "from "));
        if (*letter == 'm' || *letter == 'c')
            return true;
    }
    if (*words && is_file(step, "", 0, *words, F_OK, step->other_path))
        step->start.script = step->other_path;
    return true;
}

static void follow_python(struct step *step, const char **words)
{
    /* As sys.executable spells it. Versions differ in whether they keep a "..". */
    for (char *dot; (dot = strstr(step->path, "/./"));)
        memmove(dot, dot + strlen("/."), strlen(dot + 1));
    step->start.is_guessed |= step->start.wrapped && strstr(step->path, "/../");
    step->start.python = step->path;
    step->start.variable = variable(step, "IMPORTTRACE");
    step->start.has_home = variable(step, "PYTHONHOME") != NULL;
    if (read_python_arguments(step, words + 1))
        step->search->visit(&step->start, step->search->context);
}

static bool is_setting(const char *word)
{
    size_t length = strcspn(word, "=/ ");
    return length && *word != '-' && word[length] == '=';
}

static void follow_launcher(struct step *step, const char **words)
{
    bool is_env = strcmp(basename(step->path), "env") == 0;
    bool clears = strcmp(basename(step->path), "sudo") == 0;
    step->start.is_launched = true;
    step->start.wrapped |= !is_env;
    for (words++; *words; words++) {
        clears |= is_env && is_among(*words, " - -i --ignore-environment ");
        if (clears) {
            step->variables = (struct variables){0};
            clears = false;
        }
        if (is_env && words[1] && is_among(*words, " -u --unset "))
            variables_set(&step->variables, *++words);
        else if (is_setting(*words))
            variables_set(&step->variables, *words);
        else if (**words != '-' && find_program(step, *words, step->other_path))
            break;
    }
    if (*words)
        follow(step, *words, words);
}

static void change_directory(struct step *step, const char *name)
{
    char *path;
    if (asprintf(&path, "%s/%s", *name == '/' ? "" : step->start.directory, name) < 0)
        return;
    char *real = realpath(path, NULL);
    if (real && snprintf(step->directory, PATH_MAX, "%s", real) < PATH_MAX)
        step->start.directory = step->directory;
    free(real);
    free(path);
}

/* A virtual environment's script puts its own folder first on PATH. */
static void activate(struct step *step, const char *script)
{
    char path[PATH_MAX], *setting;
    if (strcmp(basename(script), "activate") != 0 || !is_file(step, "", 0, script, R_OK, path) ||
        asprintf(&setting, "PATH=%.*s:%s", (int)(basename(path) - path - 1), path,
                 variable(step, "PATH") ?: "") < 0)
        return;
    snprintf(step->path_setting, sizeof step->path_setting, "%s", setting);
    variables_set(&step->variables, step->path_setting);
    free(setting);
}

static void follow_runner(struct step *step, const char **words)
{
    while (*words && strcmp(*words, "run") != 0)
        words++;
    if (!*words)
        return;
    activate(step, ".venv/bin/activate");
    step->start.is_guessed = true;
    follow_launcher(step, words);
}

static void follow_simple_command(struct step *step, const char **words)
{
    while (*words && is_among(*words, KEYWORDS))
        words++;
    bool lasting = *words && is_among(*words, " export unset ");
    size_t before = step->variables.count;
    for (size_t i = 1; lasting && **words == 'u' && words[i]; i++)
        variables_set(&step->variables, words[i]);
    for (words += lasting; *words && is_setting(*words); words++)
        variables_set(&step->variables, *words);
    if (!*words || lasting)
        return;
    follow(step, *words, words);
    step->variables.count = before;
    if (words[1] && strcmp(*words, "cd") == 0)
        change_directory(step, words[1]);
    if (words[1] && is_among(*words, " . source "))
        activate(step, words[1]);
}

static void follow_shell_text(struct step *step, const char *text, const char **arguments)
{
    char *space = malloc(WORD_SPACE_BYTES);
    if (!space)
        return;
    struct shell shell = {text, arguments, space, space + WORD_SPACE_BYTES};
    step->start.is_launched = step->start.wrapped = true;
    for (; shell_next_command(&shell, &step->variables, step->words); step->start.guarded = true)
        follow_simple_command(step, step->words);
    free(space);
}

static void follow_shell(struct step *step, const char **words)
{
    bool has_text = false;
    for (words++; *words && **words == '-'; words++) {
        has_text |= (*words)[1] != '-' && strchr(*words, 'c');
        words += (*words)[strlen(*words) - 1] == 'o' && words[1];
    }
    if (*words && has_text) {
        follow_shell_text(step, *words, words + 1);
    } else if (*words && is_file(step, "", 0, *words, R_OK, step->other_path)) {
        char *text = malloc(SCRIPT_BYTES);
        if (text) {
            read_start(step->other_path, text, SCRIPT_BYTES);
            follow_shell_text(step, text, words);
        }
        free(text);
    }
}

static void follow_recipe(const char *line, void *context)
{
    /* Each line has a shell of its own. */
    struct step *step = malloc(sizeof *step);
    if (!step)
        return;
    *step = *(struct step *)context;
    follow_shell_text(step, line, (const char *[]){NULL});
    free(step);
}

static void follow_make(struct step *step, const char **words)
{
    const char *named = NULL;
    size_t count = 0;
    for (words++; *words && count + 2 < SHELL_MOST_WORDS; words++) {
        if (is_among(*words, " -n --dry-run -q --question -v --version -h --help "))
            return;
        if (words[1] && is_among(*words, " -C --directory "))
            change_directory(step, *++words);
        else if (words[1] && is_among(*words, " -f --file --makefile "))
            named = *++words;
        else if (**words != '-' && (*words)[strspn(*words, "0123456789")])
            step->words[count++] = *words;
    }
    step->words[count] = NULL;
    char *path = step->other_path;
    bool found = named ? is_file(step, "", 0, named, R_OK, path)
                       : is_file(step, "", 0, "GNUmakefile", R_OK, path) ||
                             is_file(step, "", 0, "makefile", R_OK, path) ||
                             is_file(step, "", 0, "Makefile", R_OK, path);
    char *text = found ? malloc(SCRIPT_BYTES) : NULL;
    if (!text)
        return;
    read_start(path, text, SCRIPT_BYTES);
    step->start.guarded = true;
    /* A makefile may change PATH. */
    step->start.is_guessed |= strstr(text, "PATH") != NULL;
    makefile_find_recipes(text, step->words, step->variables.inherited, follow_recipe, step);
    free(text);
}

/* As the kernel does: the words of the #! line, then the script, then its arguments. */
static void follow_interpreter(struct step *step, const char **words)
{
    size_t count = 0;
    char *rest = step->line + strlen("#!");
    rest[strcspn(rest, "\n")] = '\0';
    for (char *word; count < SHELL_MOST_WORDS / 2 && (word = strtok_r(rest, " \t", &rest));)
        step->words[count++] = word;
    if (!count)
        return;
    step->words[count++] = step->path;
    while (*++words && count + 1 < SHELL_MOST_WORDS)
        step->words[count++] = *words;
    step->words[count] = NULL;
    follow(step, step->words[0], step->words);
}

static void follow_file(struct step *step, const char **words)
{
    step->start.program = step->start.program ?: step->path;
    read_start(step->path, step->line, sizeof step->line);
    bool is_script = strncmp(step->line, "#!", 2) == 0;
    const char *name = basename(step->path);
    if (program_is_named_python(name) || (!is_script && realpath(step->path, step->other_path) &&
                                          program_is_named_python(step->other_path))) {
        /* Such as a shim of pyenv. */
        step->start.wrapped |= is_script;
        step->start.is_guessed |= is_script && step->start.is_launched;
        follow_python(step, words);
    } else if (is_script) {
        follow_interpreter(step, words);
    } else if (is_among(name, SHELLS)) {
        follow_shell(step, words);
    } else if (is_among(name, LAUNCHERS)) {
        follow_launcher(step, words);
    } else if (is_among(name, " make gmake ")) {
        follow_make(step, words);
    }
    /* A runner may be a Python script as well. */
    if (is_among(name, RUNNERS))
        follow_runner(step, words);
}

static void follow(const struct step *outer, const char *program, const char **words)
{
    struct step *step = outer->depth < MOST_DEPTH && *words ? malloc(sizeof *step) : NULL;
    if (!step)
        return;
    step->search = outer->search;
    step->start = outer->start;
    step->variables = outer->variables;
    step->depth = outer->depth + 1;
    if (step->search->files < MOST_FILES && find_program(step, program, step->path)) {
        step->search->files++;
        follow_file(step, words);
    }
    free(step);
}

void launch_find_pythons(const struct launch *launch, python_visitor *visit, void *context)
{
    struct search search = {visit, context, 0};
    struct step *step = launch->program && launch->words ? calloc(1, sizeof *step) : NULL;
    if (!step)
        return;
    step->search = &search;
    step->variables.inherited = launch->environment;
    step->start.directory = realpath(launch->directory ?: ".", step->path) ?: "/nonexistent";
    if (!launch->directory || step->start.directory == step->path)
        follow(step, launch->program, launch->words);
    free(step);
}

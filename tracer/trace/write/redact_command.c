/* The part of redact.h that reads command lines. */
#include "trace/write/redact.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define DOTTED_NAME LOWER UPPER DIGITS "_."

enum {
    MOST_SUBCOMMAND_BYTES = 24,
    MOST_OPTION_BYTES = 48
};

bool redact_path_exists(const struct redaction *process, const char *path, size_t length)
{
    if (!length || length >= PATH_MAX)
        return false;
    int saved_errno = errno;
    const char *start = !process ? NULL : *path == '/' ? process->root : process->directory;
    char *whole;
    bool exists = false;
    if (asprintf(&whole, "%s%s%.*s", start ?: "", start ? "/" : "", (int)length, path) >= 0) {
        exists = access(whole, F_OK) == 0;
        free(whole);
    }
    errno = saved_errno;
    return exists;
}

static bool is_path(const struct command_words *words, const char *word)
{
    return !words->ignores_paths && redact_path_exists(words->process, word, strlen(word));
}

/* `list` has a space before and after each word. */
static bool is_among(const char *word, size_t length, const char *list)
{
    for (const char *at = list; at[1]; at = strchr(at + 1, ' '))
        if (strcspn(at + 1, " ") == length && strncmp(at + 1, word, length) == 0)
            return true;
    return false;
}

static size_t kept_of_program(const struct command_words *words, const char *word)
{
    size_t length = strcspn(word, " \t\n=?");
    const char *url = strstr(word, "://");
    if (url && (size_t)(url - word) < length)
        length = (size_t)(url - word) + strlen("://");
    else if (word[length])
        length++;
    return word[length] && is_path(words, word) ? strlen(word) : length;
}

/* Statements such as `import a.b as c` and `from a import (b, c)`, up to the first other one. */
static size_t kept_of_code(const char *code)
{
    for (const char *at = code;;) {
        at += strspn(at, "; \t\r\n");
        const char *end = at + strspn(at, DOTTED_NAME " \t,*()");
        bool imports = strncmp(at, "import ", strlen("import ")) == 0 ||
                       (strncmp(at, "from ", strlen("from ")) == 0 &&
                        memmem(at, (size_t)(end - at), " import", strlen(" import")));
        if (!imports || !strchr(";\r\n", *end))
            return (size_t)(at - code);
        at = end;
    }
}

/* action:message:category:module:line, of which only the message is free text. */
static size_t kept_of_warning_filter(const char *filter)
{
    size_t action = strcspn(filter, ":");
    if (!is_among(filter, action, " default error ignore always all module once d e i a m o "))
        return 0;
    const char *rest = filter + action + (filter[action] == ':');
    return (size_t)(rest - filter) + (*rest == ':' ? strspn(rest, DOTTED_NAME ":") : 0);
}

static size_t kept_of_x_option(const struct command_words *words, const char *option)
{
    size_t name = strspn(option, LOWER DIGITS "_");
    if (is_among(option, name,
                 " context_aware_warnings cpu_count frozen_modules gil importtime importtrace "
                 "int_max_str_digits lazy_imports presite pycache_prefix thread_inherit_context "
                 "tlbc tracemalloc utf8 "))
        return strlen(option);
    name = strspn(option, LOWER "_");
    if (option[name] != '=')
        return option[name] || name > MOST_SUBCOMMAND_BYTES ? 0 : name;
    return is_path(words, option + name + 1) ? strlen(option) : name + 1;
}

static size_t kept_of_python_value(struct command_words *words, char letter, const char *value)
{
    switch (letter) {
    case 'c':
        words->next = WORD_ARGUMENT;
        return kept_of_code(value);
    case 'm':
        words->next = WORD_SUBCOMMAND;
        return kept_of_program(words, value);
    case 'W':
        return kept_of_warning_filter(value);
    case 'X':
        return kept_of_x_option(words, value);
    default:
        return is_among(value, strlen(value), " always default never ") ? strlen(value) : 0;
    }
}

/* A random token may start with dashes too, but then it mixes capitals and digits. */
static size_t kept_of_long_option(const struct command_words *words, const char *word)
{
    size_t name = strspn(word, DOTTED_NAME "-");
    if (name > MOST_OPTION_BYTES || (word[name] && word[name] != '=') ||
        (strcspn(word, UPPER) < name && strcspn(word, DIGITS) < name))
        return strlen("--");
    return !word[name] || is_path(words, word + name + 1) ? strlen(word) : name + 1;
}

/* Nothing tells the flags -xvs from -psecret, so only a repeated letter stays, as in -vv. */
static size_t kept_of_short_option(const struct command_words *words, const char *word)
{
    if (!word[1] || !strchr(LOWER UPPER, word[1]))
        return 1;
    bool repeats = !word[1 + strspn(word + 1, (char[]){word[1], '\0'})];
    return repeats || is_path(words, word + 2) ? strlen(word) : 2;
}

static size_t kept_of_argument(struct command_words *words, const char *word)
{
    size_t length = strlen(word);
    bool leads = words->next == WORD_SUBCOMMAND;
    words->next = WORD_ARGUMENT;
    if (*word == '-')
        return word[1] == '-' ? kept_of_long_option(words, word)
                              : kept_of_short_option(words, word);
    if (leads && length <= MOST_SUBCOMMAND_BYTES && !word[strspn(word, LOWER "_-")])
        return length;
    return is_path(words, word) ? length : 0;
}

static size_t kept_of_python_option(struct command_words *words, const char *word)
{
    if (*word != '-' || !word[1]) {
        size_t kept =
            words->has_script ? kept_of_program(words, word) : kept_of_argument(words, word);
        words->next = WORD_SUBCOMMAND;
        return kept;
    }
    if (word[1] == '-') {
        words->awaited = strcmp(word, "--check-hash-based-pycs") == 0 ? '-' : '\0';
        return kept_of_long_option(words, word);
    }
    size_t flags = 1 + strspn(word + 1, "bBdEhiIOPqRsStuvVx");
    if (!word[flags])
        return flags;
    if (!strchr("cmWX", word[flags]))
        return kept_of_argument(words, word);
    if (word[flags + 1])
        return flags + 1 + kept_of_python_value(words, word[flags], word + flags + 1);
    words->awaited = word[flags];
    return flags + 1;
}

size_t redact_kept_bytes(struct command_words *words, const char *word)
{
    char awaited = words->awaited;
    words->awaited = '\0';
    if (awaited)
        return kept_of_python_value(words, awaited, word);
    if (words->next == WORD_PYTHON_OPTION)
        return kept_of_python_option(words, word);
    if (words->next != WORD_PROGRAM)
        return kept_of_argument(words, word);
    /* A program that embeds Python may take any value where Python takes a script. */
    words->has_script = strcasestr(basename(word), "python") || strstr(basename(word), "pypy");
    words->next = words->is_python ? WORD_PYTHON_OPTION : WORD_SUBCOMMAND;
    return kept_of_program(words, word);
}

char *redact_word(struct command_words *words, const char *word)
{
    if (!word)
        return NULL;
    int saved_errno = errno;
    size_t kept = redact_kept_bytes(words, word);
    char *shown;
    if (asprintf(&shown, "%.*s%s", (int)kept, word, word[kept] ? REDACTED : "") < 0)
        shown = NULL;
    errno = saved_errno;
    return shown;
}

char *redact_title(const struct redaction *process, const char *title)
{
    int saved_errno = errno;
    char *text = redact_message(process, title), *rest;
    char *shown = text ? calloc(strlen(text) + 1, sizeof REDACTED) : NULL, *end = shown;
    struct command_words words = {.process = process};
    for (char *word = shown ? strtok_r(text, " ", &rest) : NULL; word;
         word = strtok_r(NULL, " ", &rest)) {
        if (end == shown)
            words.is_python = strncmp(basename(word), "python", strlen("python")) == 0;
        else
            *end++ = ' ';
        size_t kept = redact_kept_bytes(&words, word);
        end = stpcpy(mempcpy(end, word, kept), word[kept] ? REDACTED : "");
    }
    free(text);
    errno = saved_errno;
    return shown;
}

char *redact_program(const struct redaction *process, const char *command)
{
    if (!command)
        return NULL;
    const char *start = command + strspn(command, " \t\n");
    size_t length = strcspn(start, " \t\n;|&<>()=$`\"'");
    if (start[length] && redact_path_exists(process, start, strlen(start)))
        length = strlen(start);
    if (!length || start[length] == '=')
        return NULL;
    int saved_errno = errno;
    char *program = strndup(start, length), *shown = redact_location(process, program);
    free(program);
    errno = saved_errno;
    return shown;
}

/* The rule that keeps secrets out of a trace, for both recorders and for the reader. It keeps a
 * short list of what is plainly harmless, and does not hunt for what looks secret. Uses libc only.
 *
 * A returned string is the caller's to free. It is NULL if the text was NULL or memory ran out.
 * Every function keeps errno, and leaves its own results as they are. */
#ifndef IMPORTTRACE_TRACE_WRITE_REDACT_H
#define IMPORTTRACE_TRACE_WRITE_REDACT_H

#include <stdbool.h>
#include <stddef.h>

#include "trace/schema.h"

/* What is known of the process that a text comes from. Any member may be NULL, and so may a pointer
 * to the whole. Lists end in NULL. */
struct redaction {
    const char *const *arguments;   /* its command line, which starts with a Python */
    const char *const *environment; /* NAME=VALUE, as it started */
    const char *const *(*current_environment)(void);
    const char *root;      /* what goes before an absolute path to reach it from here */
    const char *directory; /* where its relative paths start, if not in our own directory */
    bool (*is_module)(const char *name);
};

/* Reads a command line, a word at a time:
 *
 *     struct command_words words = {.is_python = program_is_named_python(argv[0])};
 *     for (; *argv; argv++)
 *         ... redact_word(&words, *argv) ...
 */
struct command_words {
    const struct redaction *process;
    bool is_python; /* the program takes Python's own options, then a script, -m or -c */

    bool ignores_paths;
    bool has_script;
    char awaited; /* the letter of a Python option whose value is the next word */
    enum {
        WORD_PROGRAM,
        WORD_PYTHON_OPTION,
        WORD_SUBCOMMAND,
        WORD_ARGUMENT
    } next;
};

/* Keeps the program, its script or -m module, option names, a leading subcommand, paths that exist,
 * and the imports that a -c text starts with. */
char *redact_word(struct command_words *words, const char *word);

/* The same rule, as the number of leading bytes to keep. */
size_t redact_kept_bytes(struct command_words *words, const char *word);

/* A command line in one string, as a process title is. */
char *redact_title(const struct redaction *process, const char *title);

/* An exception's message, or a name that the program made up. Replaces a URL's credentials and
 * query, and the values of variables and of replaced arguments from 8 bytes up. Paths that exist,
 * module names and versions stay. */
char *redact_message(const struct redaction *process, const char *message);

/* The same for an OSError whose file name is known to be a command. */
char *redact_failed_command(const struct redaction *process, const char *message);

/* Replaces only the credentials and queries of URLs. */
char *redact_urls(const char *text);

/* Whether that is worth calling. This is quick enough for every text of a trace. */
bool redact_may_be_url(const char *text, size_t length);

/* A host, path or URI without its credentials and query. */
char *redact_location(const struct redaction *process, const char *location);

/* The program of a command that is one string. NULL if it may begin with VARIABLE=secret. */
char *redact_program(const struct redaction *process, const char *command);

bool redact_path_exists(const struct redaction *process, const char *path, size_t length);

#endif

/* The part of redact.h that reads free text. Each step marks bytes to hide, and each run of marked
 * bytes then becomes one ellipsis. */
#include "trace/write/redact.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define DOTTED_NAME LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_."
#define SPACES " \t\r\n"
#define DELIMITERS SPACES "'\"`<>()[]{},;:="

enum {
    LEAST_SECRET_BYTES = 8,
    /* Python cuts a long value short in its own messages, so this much of its start is a match. */
    LONG_MATCH_BYTES = 64,
    MOST_VERSION_BYTES = 24
};

struct marked {
    const struct redaction *process;
    const char *text;
    size_t length;
    bool *hidden;
};

static void hide(struct marked *marked, const char *start, const char *end)
{
    memset(marked->hidden + (start - marked->text), true, (size_t)(end - start));
}

/* The @ that ends the credentials, or NULL. A password may hold any sign, but a user has no /. */
static const char *end_of_credentials(const char *authority)
{
    size_t length = strcspn(authority, SPACES), first = strcspn(authority, SPACES ":/?");
    const char *next_url = memmem(authority, length, "://", strlen("://"));
    const char *sign = memrchr(authority, '@', next_url ? (size_t)(next_url - authority) : length);
    return authority[first] == ':' ? sign : memrchr(authority, '@', first);
}

static void hide_query(struct marked *marked, const char *sign)
{
    const char *end = sign + 1 + strcspn(sign + 1, SPACES);
    while (end > sign + 1 && strchr("'\")]>,.:", end[-1]))
        end--;
    hide(marked, sign + 1, end);
}

static void hide_in_urls(struct marked *marked)
{
    for (const char *url = marked->text; (url = strstr(url, "://"));) {
        url += strlen("://");
        const char *host = end_of_credentials(url) ?: url;
        hide(marked, url, host);
        const char *query = host + strcspn(host, SPACES "'\"?#;");
        if (*query && strchr("?#;", *query))
            hide_query(marked, query);
    }
    /* HTTP clients and SQLite show URLs without a scheme, so hide anything that looks like
     * ?name=value. */
    for (const char *sign = marked->text; (sign = strchr(sign, '?')); sign++) {
        size_t name = strspn(sign + 1, DOTTED_NAME "-%[]");
        if (name && sign[1 + name] == '=')
            hide_query(marked, sign);
    }
}

/* Popen("tool --token=x") fails with the whole command as the name of a missing file. */
static void hide_arguments_in_file_name(struct marked *marked, bool is_command)
{
    const char *error = strstr(marked->text, "[Errno "), *name = error ? strchr(error, ':') : NULL;
    const char *quote = name ? strpbrk(name, "'\"") : NULL;
    if (!quote)
        return;
    const char *end = strrchr(quote, *quote), *option = strstr(quote, " -");
    const char *gap = quote + strcspn(quote, " =");
    is_command |= option && option < end && !strchr(" >", option[2]);
    if (is_command && gap < end &&
        !redact_path_exists(marked->process, quote + 1, (size_t)(end - quote - 1)))
        hide(marked, gap + 1, end);
}

static bool is_version(const char *value, size_t length)
{
    size_t start = *value == 'v', numbers = strspn(value + start, DIGITS ".");
    const char *rest = value + start + numbers, *end = value + length;
    if (length > MOST_VERSION_BYTES || strspn(value + start, DIGITS) > 4 ||
        !memchr(value + start, '.', numbers))
        return false;
    static const char *const tags[] = {"a", "b", "rc", "post", "dev", "+cpu", "+cu"};
    for (size_t i = 0; i < sizeof tags / sizeof *tags && rest < end; i++)
        if (strncmp(rest, tags[i], strlen(tags[i])) == 0)
            rest += strlen(tags[i]) + strspn(rest + strlen(tags[i]), DIGITS ".");
    return rest >= end;
}

static bool follows(const struct marked *marked, const char *at, const char *words)
{
    size_t length = strlen(words);
    return (size_t)(at - marked->text) >= length && memcmp(at - length, words, length) == 0;
}

/* Whether the match is part of a module's name, which is kept. A password can look like a name too,
 * so this holds only if the import system's own wording surrounds it, or such a module is
 * loaded. */
static bool is_in_module_name(const struct marked *marked, const char *start, const char *end)
{
    static const char *const openings[] = {"No module named '",    "No module named ", "module '",
                                           "cannot import name '", "' from '",         "'; '"};
    while (start > marked->text && strchr(DOTTED_NAME "-", start[-1]))
        start--;
    size_t length = strspn(start, DOTTED_NAME "-");
    if (start + length < end)
        return false;
    bool is_about_import = strstr(marked->text, "No module named ") ||
                           strstr(marked->text, "cannot import name '") ||
                           strstr(marked->text, "' has no attribute '");
    for (size_t i = 0; is_about_import && i < sizeof openings / sizeof *openings; i++)
        if (follows(marked, start, openings[i]))
            return true;
    char *name =
        marked->process->is_module ? strndup(start, length - (start[length - 1] == '.')) : NULL;
    bool is_loaded = name && marked->process->is_module(name);
    free(name);
    return is_loaded;
}

/* Whether the match is part of a path that exists, which is kept. For example, the value of USER is
 * in /home/USER/missing.py. */
static bool is_in_path(const struct marked *marked, const char *start, const char *end)
{
    while (start > marked->text && !strchr(DELIMITERS, start[-1]))
        start--;
    end += strcspn(end, DELIMITERS "/");
    return redact_path_exists(marked->process, start, (size_t)(end - start));
}

/* The length of a byte at `at`, as it is or as repr() or a URL spells it. 0 if it is not there. */
static size_t spelling_length(const char *at, unsigned char byte)
{
    static const char plain[] = "\\'\"\n\r\t", escaped[] = "\\'\"nrt";
    const char *special = *at == '\\' ? strchr(plain, byte) : NULL;
    if (special && at[1] == escaped[special - plain])
        return 2;
    if (*at == '\\' || *at == '%') {
        char code[8];
        int length = snprintf(code, sizeof code, *at == '%' ? "%%%02X" : "\\x%02x", byte);
        if (strncmp(at, code, (size_t)length) == 0)
            return (size_t)length;
    }
    return (unsigned char)*at == byte;
}

/* Where the value ends if it starts at `at`, or NULL. The text itself may have been cut short. */
static const char *end_of_match(const char *at, const char *value, size_t length)
{
    size_t matched = 0;
    for (size_t step; matched < length && (step = spelling_length(at, value[matched])); at += step)
        matched++;
    bool is_cut = !*at || strcmp(at, REDACTED) == 0 || matched >= LONG_MATCH_BYTES;
    return matched == length || (is_cut && matched >= LEAST_SECRET_BYTES) ? at : NULL;
}

static void hide_value(struct marked *marked, const char *value, size_t length)
{
    if (length < LEAST_SECRET_BYTES)
        return;
    const char starts[] = {*value, '\\', '%', '\0'};
    for (const char *at = marked->text; (at = strpbrk(at, starts)); at++) {
        const char *end = end_of_match(at, value, length);
        if (!end)
            continue;
        if (is_version(value, length) || redact_path_exists(marked->process, value, length))
            return;
        if (!is_in_module_name(marked, at, end) && !is_in_path(marked, at, end))
            hide(marked, at, end);
        at = end - 1;
    }
}

/* A program may show only a part: of KEY=VALUE, or of a URL. */
static void hide_value_and_parts(struct marked *marked, const char *value)
{
    size_t length = strlen(value);
    if (length < LEAST_SECRET_BYTES)
        return;
    hide_value(marked, value, length);
    const char *url = strstr(value, "://"), *host = url ? end_of_credentials(url + 3) : NULL;
    const char *colon = host ? memchr(url + 3, ':', (size_t)(host - url - 3)) : NULL;
    if (host) {
        const char *password = colon ? colon + 1 : url + 3;
        hide_value(marked, password, (size_t)(host - password));
    }
    for (const char *sign = value; (sign = strchr(sign, '='));) {
        sign++;
        hide_value(marked, sign, strcspn(sign, SPACES "&;,:"));
    }
    /* A line read from a file keeps its newline until the program strips it. */
    if (strchr(SPACES, value[length - 1]))
        hide_value(marked, value, length - 1);
}

static void hide_variables(struct marked *marked, const char *const *variables)
{
    for (; variables && *variables; variables++) {
        const char *sign = strchr(*variables, '=');
        if (sign)
            hide_value_and_parts(marked, sign + 1);
    }
}

static void hide_in_message(struct marked *marked)
{
    hide_in_urls(marked);
    hide_arguments_in_file_name(marked, false);
    if (!marked->process)
        return;
    hide_variables(marked, marked->process->environment);
    if (marked->process->current_environment)
        hide_variables(marked, marked->process->current_environment());
    /* Only a value that is in the text is worth a look at the disk. */
    struct command_words words = {.is_python = true, .ignores_paths = true};
    for (const char *const *word = marked->process->arguments; word && *word; word++)
        hide_value_and_parts(marked, *word + redact_kept_bytes(&words, *word));
}

static void hide_in_failed_command(struct marked *marked)
{
    hide_in_message(marked);
    hide_arguments_in_file_name(marked, true);
}

static void hide_in_location(struct marked *marked)
{
    const char *text = marked->text;
    if (!strpbrk(text, "?@#;") || redact_path_exists(marked->process, text, marked->length))
        return;
    hide_in_urls(marked);
    const char *query = strchr(text, '?');
    if (query)
        hide(marked, query + 1, text + marked->length);
    if (!strstr(text, "://") && text[strcspn(text, ":/")] == ':')
        hide(marked, text, end_of_credentials(text) ?: text);
}

static char *redact(const struct redaction *process, const char *text,
                    void (*mark)(struct marked *marked))
{
    if (!text)
        return NULL;
    int saved_errno = errno;
    size_t length = strlen(text);
    struct marked marked = {process, text, length, calloc(length + 1, sizeof(bool))};
    char *shown = marked.hidden ? malloc(length * strlen(REDACTED) + 1) : NULL, *end = shown;
    if (shown) {
        mark(&marked);
        for (size_t i = 0; i < length; i++)
            if (!marked.hidden[i])
                *end++ = text[i];
            else if (!marked.hidden[i + 1])
                end = stpcpy(end, REDACTED);
        *end = '\0';
    }
    free(marked.hidden);
    errno = saved_errno;
    return shown;
}

char *redact_message(const struct redaction *process, const char *message)
{
    /* Nearly every message is this one, for an optional import. */
    static const char missing[] = "No module named '";
    const char *name = message && strncmp(message, missing, strlen(missing)) == 0
                           ? message + strlen(missing)
                           : NULL;
    bool is_plain = name && strcmp(name + strspn(name, DOTTED_NAME), "'") == 0;
    return redact(is_plain ? NULL : process, message, hide_in_message);
}

char *redact_failed_command(const struct redaction *process, const char *message)
{
    return redact(process, message, hide_in_failed_command);
}

bool redact_may_be_url(const char *text, size_t length)
{
    return length > strlen("a://b?") && memchr(text, ':', length) &&
           memmem(text, length, "://", strlen("://"));
}

char *redact_urls(const char *text)
{
    return redact(NULL, text, hide_in_urls);
}

char *redact_location(const struct redaction *process, const char *location)
{
    return redact(process, location, hide_in_location);
}

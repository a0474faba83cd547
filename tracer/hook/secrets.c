#include "hook/secrets.h"

#include "hook/peek.h"

static bool is_module(const char *name)
{
    SET_EXCEPTION_ASIDE(pending);
    OWNED module = peek_module(name);
    return module != NULL;
}

static const char *const *copy_arguments(void)
{
    OWNED words = interpreter_arguments();
    Py_ssize_t count = peek_length(words);
    const char **copy = calloc((size_t)count + 1, sizeof *copy);
    for (Py_ssize_t i = 0; copy && i < count; i++) {
        OWNED word = peek_item(words, i);
        copy[i] = text_to_string(peek_text(word)) ?: REDACTED;
    }
    return copy;
}

static const char *const *current_environment(void)
{
    return (const char *const *)environ;
}

static const char *const *copy_environment(void)
{
    const char *const *variables = current_environment();
    size_t count = 0;
    while (variables && variables[count])
        count++;
    const char **copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count && variables[i]; i++)
        copy[i] = strdup(variables[i]);
    return copy;
}

void secrets_remember(struct writer *writer)
{
    static struct redaction process = {.current_environment = current_environment,
                                       .is_module = is_module};
    process.arguments = process.arguments ?: copy_arguments();
    process.environment = process.environment ?: copy_environment();
    writer->process = &process;
}

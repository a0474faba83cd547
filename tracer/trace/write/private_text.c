#include "trace/write/private_text.h"

#include <stdlib.h>

char *private_text(const struct writer *writer, redaction_rule *rule, struct text text)
{
    char *whole = text_to_string(text);
    char *shown = rule((writer->draft_of ?: writer)->process, whole);
    free(whole);
    return shown;
}

void private_text_write(struct writer *writer, enum key key, redaction_rule *rule, struct text text)
{
    char *shown = private_text(writer, rule, text);
    writer_string(writer, key, shown);
    free(shown);
}

void private_text_write_arguments(struct writer *writer)
{
    struct command_words words = {.process = writer->process, .is_python = true};
    const char *const *word = writer->process->arguments;
    if (!word || !*word)
        return;
    writer_list(writer, KEY_ARGV);
    for (; *word; word++) {
        char *shown = redact_word(&words, *word);
        writer_item(writer, text_from_string(shown ?: REDACTED));
        free(shown);
    }
    writer_list_done(writer);
}

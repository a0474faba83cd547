#include "trace/read/unredacted.h"

#include <string.h>

#include "trace/write/redact.h"

struct cleaning {
    struct trace *trace;
    struct redaction process;
};

static const char *keep(struct cleaning *cleaning, char *shown)
{
    const char *text = shown ?: REDACTED;
    text = strings_intern(&cleaning->trace->strings, text, strlen(text));
    free(shown);
    return text;
}

static const char *without_urls(struct cleaning *cleaning, const char *text)
{
    return redact_may_be_url(text, strlen(text)) ? keep(cleaning, redact_urls(text)) : text;
}

static const char *as_message(struct cleaning *cleaning, const char *text)
{
    return text ? keep(cleaning, redact_message(&cleaning->process, text)) : NULL;
}

static const char *clean_text(struct cleaning *cleaning, const struct args *args, enum key key,
                              const char *text)
{
    if (key == KEY_MESSAGE)
        return as_message(cleaning, text);
    if (key == KEY_COMMAND)
        return keep(cleaning, NULL); /* a checksum, against which a guess could be tested */
    if (key != KEY_TARGET)
        return without_urls(cleaning, text);
    bool is_program = arg_is(args, KEY_KIND, EFFECT_SUBPROCESS) || arg_text(args, KEY_REASON);
    return keep(cleaning,
                (is_program ? redact_program : redact_location)(&cleaning->process, text));
}

/* The args are the trace's own. Events may share them, and a second cleaning changes nothing. */
static void clean_args(struct cleaning *cleaning, const struct args *args)
{
    for (size_t i = 0; i < args_count(args); i++) {
        struct arg arg = args_at(args, i);
        if (arg.type == ARG_TEXT)
            arg_replace_text((struct args *)args, arg.key,
                             clean_text(cleaning, args, arg.key, arg.text));
        struct string_list *list = arg.type == ARG_LIST ? (struct string_list *)arg.list : NULL;
        struct command_words words = {.process = &cleaning->process, .is_python = true};
        for (size_t j = 0; list && arg.key != KEY_LABELS && j < list->count; j++)
            list->items[j] = arg.key == KEY_ARGV
                                 ? keep(cleaning, redact_word(&words, list->items[j]))
                                 : without_urls(cleaning, list->items[j]);
    }
}

static void clean_metadata(struct cleaning *cleaning, const struct metadata *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        clean_args(cleaning, events[i].args);
}

void unredacted_clean(struct trace *trace, struct process *process)
{
    if (arg_flag(process->header, KEY_REDACTED))
        return;
    const struct string_list *argv = arg_list(process->header, KEY_ARGV);
    const char **arguments = memory_array(argv->count + 1, sizeof *arguments);
    memcpy((void *)arguments, argv->items, argv->count * sizeof *arguments);
    struct cleaning cleaning = {
        trace, {.arguments = arguments, .directory = arg_text(process->header, KEY_CWD)}};
    for (size_t i = 0; i < process->span_count; i++) {
        struct span *span = process->spans[i];
        span->name = span->category == CATEGORY_MARK ? as_message(&cleaning, span->name)
                                                     : without_urls(&cleaning, span->name);
        clean_args(&cleaning, span->args);
    }
    for (size_t i = 0; i < process->track_count; i++)
        process->tracks[i]->name = as_message(&cleaning, process->tracks[i]->name);
    if (process->name)
        process->name = keep(&cleaning, redact_title(&cleaning.process, process->name));
    clean_metadata(&cleaning, process->paths, process->path_count);
    clean_metadata(&cleaning, process->notes, process->note_count);
    clean_metadata(&cleaning, process->uses, process->use_count);
    clean_metadata(&cleaning, process->reported, process->reported_count);
    clean_metadata(&cleaning, process->warnings, process->warning_count);
    const struct args *single[] = {process->header, process->end, process->run, process->uncaught};
    for (size_t i = 0; i < COUNT_OF(single); i++)
        clean_args(&cleaning, single[i]);
    free((void *)arguments);
}

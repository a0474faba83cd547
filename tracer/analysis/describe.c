#include "analysis/describe.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/callers.h"

enum {
    MOST_NAMES_SHOWN = 3,
    MOST_COMMAND_CHARACTERS = 72
};

const char *words_path(const struct process *process, const char *file)
{
    const char *rest = library_relative(process, file);
    const char *directory = arg_text_or(process->header, KEY_CWD, "/");
    if (!rest && strcmp(directory, "/") != 0)
        rest = path_below(directory, file);
    return rest && *rest ? rest : file;
}

const char *words_site(struct arena *arena, const struct span *span)
{
    const char *file = arg_text(span->args, KEY_FILE);
    if (!file || is_importlib_file(file))
        return NULL;
    file = words_path(span->track->process, file);
    int64_t line = arg_number(span->args, KEY_LINE);
    return line                     ? arena_printf(arena, "%s:%" PRId64, file, line)
           : import_is_native(span) ? arg_text_or(span->args, KEY_IMPORTER, file)
                                    : file;
}

const char *words_import(struct arena *arena, const struct span *span)
{
    const char *written = arg_text_or(span->args, KEY_WRITTEN, span->name);
    if (arg_is(span->args, KEY_VIA, via_names[VIA_RELOAD]))
        return arena_printf(arena, "reload(%s)", span->name);
    if (arg_is(span->args, KEY_VIA, via_names[VIA_IMPORT_MODULE]) ||
        arg_is(span->args, KEY_VIA, via_names[VIA_DUNDER_IMPORT]))
        return arena_printf(arena, "%s('%s')", arg_text(span->args, KEY_VIA), written);
    if (arg_is(span->args, KEY_VIA, via_names[VIA_C]))
        return arena_printf(arena, "import %s (from C)", span->name);
    const char *lazy = span->category == CATEGORY_LAZY                    ? "lazy "
                       : arg_is(span->args, KEY_VIA, via_names[VIA_LAZY]) ? "first use of lazy "
                                                                          : "";
    const struct string_list *names = arg_list(span->args, KEY_FROMLIST);
    if (!names->count)
        return arena_printf(arena, "%simport %s", lazy, written);
    const char *text = arena_printf(arena, "%sfrom %s import %s", lazy, written, names->items[0]);
    for (size_t i = 1; i < names->count; i++) {
        if (i == MOST_NAMES_SHOWN || strlen(text) + strlen(names->items[i]) > 56)
            return arena_printf(arena, "%s, ...", text);
        text = arena_printf(arena, "%s, %s", text, names->items[i]);
    }
    return text;
}

const char *words_statement(struct arena *arena, const struct span *span)
{
    const char *function = arg_text(span->args, KEY_FUNCTION), *source = words_import(arena, span);
    return function ? arena_printf(arena, "%s  [in %s]", source, function) : source;
}

const char *words_track(struct arena *arena, const struct track *track)
{
    if (track_is_greenlet(track))
        return arena_printf(arena, "greenlet %" PRId64, track->id - FIRST_SYNTHETIC_TRACK + 1);
    if (track->id == track->process->pid)
        return "main thread";
    return arena_printf(arena, "thread %" PRId64 "%s%s", track->id, track->name ? ", " : "",
                        track->name ? track->name : "");
}

const char *words_command_line(struct arena *arena, const struct process *process)
{
    const struct string_list *argv = arg_list(process->header, KEY_ARGV);
    if (!argv->count)
        return process->name ? process->name : process->file;
    char *text = arena_printf(arena, "%s", basename(argv->items[0]));
    for (size_t i = 1; i < argv->count && !text[utf8_prefix_length(text, MOST_COMMAND_CHARACTERS)];
         i++) {
        const char *word = argv->items[i];
        if (strcmp(word, "-X") == 0 && i + 1 < argv->count &&
            strncmp(argv->items[i + 1], "importtrace", strlen("importtrace")) == 0)
            i++;
        else
            text = arena_printf(arena, "%s %s", text,
                                words_shell_quoted(arena, words_path(process, word)));
    }
    for (char *line_end = text; (line_end = strchr(line_end, '\n'));)
        *line_end = ' ';
    return words_shortened(arena, text, MOST_COMMAND_CHARACTERS);
}

const char *words_error(struct arena *arena, const struct span *span, const char *error)
{
    const struct string_list *missing = arg_list(span->args, KEY_MISSING);
    const char *message = arg_text(span->args, KEY_MESSAGE);
    const char *file = arg_text(span->args, KEY_ERROR_PATH);
    int64_t line = arg_number(span->args, KEY_ERROR_LINE);
    if (!message && missing->count)
        message = arena_printf(arena, "%s has no '%s'", span->name, missing->items[0]);
    else if (message && file && line)
        message = arena_printf(arena, "%s (%s:%" PRId64 ")", message,
                               words_path(span->track->process, file), line);
    return message ? arena_printf(arena, "%s: %s", error, message) : error;
}

const char *words_failure(struct arena *arena, const struct failure *failure)
{
    return arena_printf(arena, "%s%s", words_error(arena, failure->import, failure->error),
                        failure->circular ? " yet (circular import)" : "");
}

const char *place_of_span(struct arena *arena, const struct span *span)
{
    const char *site = words_site(arena, span);
    if (site)
        return site;
    const struct span *startup = span_enclosing(span, CATEGORY_STARTUP);
    return span->module ? span->module->name : startup ? startup->name : "the program";
}

const char *place_of_link(struct arena *arena, const struct link *link)
{
    return place_of_span(arena, link->import ? link->import : link->module);
}

const char *words_link(struct arena *arena, const struct link *link)
{
    if (link->import)
        return words_import(arena, link->import);
    if (span_is_registered(link->module))
        return arena_printf(arena, "puts %s in sys.modules", link->module->name);
    const char *verb = process_is_log(link->module->track->process) ? "import" : "runs";
    return arena_printf(arena, "%s %s", verb, link->module->name);
}

const char *words_problem(struct arena *arena, const struct span *span)
{
    if (span->unfinished)
        return "Still running when the trace ended";
    if (arg_text(span->args, KEY_ERROR) || arg_list(span->args, KEY_MISSING)->count)
        return words_error(arena, span, arg_text_or(span->args, KEY_ERROR, "ImportError"));
    const char *result = arg_is(span->args, KEY_RESULT, RESULT_NOT_FOUND)
                             ? "not found"
                             : arg_text(span->args, KEY_RESULT);
    return span_failed(span) ? arg_text_or(span->args, KEY_REASON, result) : NULL;
}

const char *words_finder_outcome(const struct span *finder)
{
    if (arg_text(finder->args, KEY_ERROR))
        return arg_text(finder->args, KEY_ERROR);
    if (strcmp(finder->name, "None") == 0)
        return "no hook takes it";
    if (arg_is(finder->args, KEY_ROLE, ROLE_HOOK))
        return arg_flag(finder->args, KEY_FOUND) ? "path hook, accepts" : "path hook";
    return arg_flag(finder->args, KEY_PORTION) ? "portion"
           : arg_flag(finder->args, KEY_FOUND) ? "found"
                                               : "no";
}

const char *words_finder_entry(const struct span *finder)
{
    const char *entry = arg_text(finder->args, KEY_ENTRY);
    return entry && !*entry ? "the working directory" : entry;
}

const char *words_cost(struct arena *arena, struct cost cost)
{
    const char *time = words_time(arena, cost.time_ns);
    const char *modules = words_count(arena, cost.modules, "module");
    if (!cost.memory_kb)
        return arena_printf(arena, "%s and %s", time, modules);
    return arena_printf(arena, "%s, %s and %s", time, modules, words_memory(arena, cost.memory_kb));
}

const char *words_effect(struct arena *arena, const struct span *effect)
{
    const char *kind = arg_text_or(effect->args, KEY_KIND, effect->name);
    const char *target = arg_text(effect->args, KEY_TARGET);
    return target ? arena_printf(arena, "%s %s", kind, words_path(effect->track->process, target))
                  : kind;
}

const char *words_attempts(struct arena *arena, const struct span *import)
{
    const char *relative = import ? arg_text(import->args, KEY_RELATIVE) : NULL;
    const char *base =
        relative && import->first_child ? arg_text(import->first_child->args, KEY_BASE) : NULL;
    if (!base)
        return NULL;
    const char *head = name_head(arena, arg_text_or(import->args, KEY_WRITTEN, ""));
    if (strcmp(relative, RELATIVE_FOUND) == 0)
        return arena_printf(arena, "found %s.%s in the package, so the top-level %s was not tried",
                            base, head, head);
    if (strcmp(relative, RELATIVE_SKIPPED) == 0)
        return arena_printf(arena, "skipped %s.%s, which is marked None, and took the top-level %s",
                            base, head, head);
    const struct span *miss = import_relative_miss(import);
    const char *cost =
        miss ? arena_printf(arena, " in %.0f us", (double)span_duration(miss) / 1000) : "";
    if (strcmp(relative, RELATIVE_MARKED) == 0)
        return arena_printf(arena, "missed %s.%s%s, took the top-level %s, and marked %s.%s None",
                            base, head, cost, head, base, head);
    return arena_printf(arena, "missed %s.%s%s, then tried the top-level %s", base, head, cost,
                        head);
}

const char *words_asker(struct arena *arena, const struct span *span)
{
    struct asker asker = asker_of(span);
    const char *unpickling = arg_text(span->args, KEY_UNPICKLING);
    const char *words = !unpickling
                            ? NULL
                            : arena_printf(arena, "asked for by a pickle, which holds %s.%s",
                                           span->name, unpickling);
    if (!asker.caller.file)
        return words;
    words = arena_printf(arena, "%s at %s:%" PRId64,
                         words ? arena_printf(arena, "%s and is loaded", words) : "asked for",
                         words_path(span->track->process, asker.caller.file), asker.caller.line);
    return asker.callee.file ? arena_printf(arena, "%s, through %s.%s", words, asker.callee.module,
                                            asker.callee.function)
                             : words;
}

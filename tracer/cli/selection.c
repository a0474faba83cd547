#include "cli/selection.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/describe.h"
#include "cli/command.h"

enum match {
    MATCH_NONE,
    MATCH_ENDING,
    MATCH_AS_SHOWN,
    MATCH_WHOLE
};

static enum match match_file(const struct statement *statement, const char *wanted,
                             const char *resolved)
{
    const char *file = statement->file;
    if (strcmp(file, wanted) == 0 || (resolved && strcmp(file, resolved) == 0))
        return MATCH_WHOLE;
    if (strcmp(words_path(statement->span->track->process, file), wanted) == 0)
        return MATCH_AS_SHOWN;
    size_t length = strlen(file), wanted_length = strlen(wanted);
    const char *ending = length > wanted_length ? file + length - wanted_length : NULL;
    return ending && ending[-1] == '/' && strcmp(ending, wanted) == 0 ? MATCH_ENDING : MATCH_NONE;
}

/* NULL after an error. */
static const char *find_file(const struct input *input, const char *wanted)
{
    const struct profile *profile = &input->analysis->profile;
    char *resolved = realpath(wanted, NULL);
    if (strncmp(wanted, "./", 2) == 0)
        wanted += 2;
    const char *file = NULL, *rival = NULL;
    enum match best = MATCH_NONE;
    for (size_t i = 0; i < profile->statement_count; i++) {
        const struct statement *statement = profile->statements[i];
        enum match match = match_file(statement, wanted, resolved);
        if (match > best) {
            best = match;
            file = statement->file;
            rival = NULL;
        } else if (match && match == best && statement->file != file) {
            rival = statement->file;
        }
    }
    free(resolved);
    if (rival)
        fail("%s: '%s' could be %s or %s; give more of the path", input->path, wanted, file, rival);
    else if (!file && analysis_is_log(input->analysis))
        fail("%s: an -X importtime log has no files or lines; name a module", input->path);
    else if (!file)
        fail("%s: no import ran in a file named '%s'", input->path, wanted);
    return rival ? NULL : file;
}

static bool add_statements(struct selection *selection, const struct input *input,
                           const char *wanted, int64_t line)
{
    const struct profile *profile = &input->analysis->profile;
    const char *file = find_file(input, wanted);
    if (!file)
        return false;
    int64_t nearest = INT32_MIN;
    for (size_t i = 0; i < profile->statement_count; i++) {
        const struct statement *statement = profile->statements[i];
        if (statement->file != file)
            continue;
        if (imaxabs(statement->line - line) < imaxabs(nearest - line))
            nearest = statement->line;
        bool known = statement->line != line;
        for (size_t j = 0; !known && j < selection->statement_count; j++)
            known = selection->statements[j] == statement;
        if (!known)
            ARENA_APPEND(command_arena, selection->statements, selection->statement_count,
                         statement);
    }
    if (nearest != line)
        fail("%s: no import ran at %s:%" PRId64 "; the nearest starts on line %" PRId64,
             input->path, wanted, line, nearest);
    return nearest == line;
}

static bool add_module(struct selection *selection, const struct input *input, const char *name)
{
    const struct module *module = input_module(input, name);
    if (module && module->state == MODULE_PRELOADED)
        notes_add(&input->analysis->notes,
                  "%s was loaded before tracing began, so its cost is not known.", name);
    if (module)
        ARENA_APPEND(command_arena, selection->modules, selection->module_count, module);
    return module != NULL;
}

bool selection_add(struct selection *selection, const struct input *input, const char *text)
{
    const char *colon = strrchr(text, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    if (!digits || digits > 9 || colon[1 + digits])
        return add_module(selection, input, text);
    const char *file = arena_printf(command_arena, "%.*s", (int)(colon - text), text);
    return add_statements(selection, input, file, strtol(colon + 1, NULL, 10));
}

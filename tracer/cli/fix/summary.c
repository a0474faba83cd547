#include <string.h>

#include "base/words.h"
#include "cli/fix/stages.h"
#include "cli/fix/trial.h"
#include "cli/source_uses.h"

static int by_place(const void *left, const void *right)
{
    const struct fix_edit *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    order = order ? order : ORDER(a->line, b->line);
    return order ? order : strcmp(a->name, b->name);
}

static void list_files(struct session *session)
{
    struct fix_result *result = &session->result;
    const cJSON *file;
    result->patch = text_of(session->patch, "diff");
    cJSON_ArrayForEach(file, cJSON_GetObjectItem(session->patch, "files"))
        ARENA_APPEND(command_arena, result->files, result->file_count, text_of(file, "path"));
}

static void list_helpers(struct session *session)
{
    const cJSON *file, *names, *name;
    cJSON_ArrayForEach(file, cJSON_GetObjectItem(session->patch, "files"))
    {
        cJSON_ArrayForEach(names, cJSON_GetObjectItem(file, "helped"))
        {
            struct fix_helper helper = {.file = text_of(file, "path"),
                                        .reason = arena_printf(command_arena, "%s", names->string)};
            cJSON_ArrayForEach(name, names)
                ARENA_APPEND(command_arena, helper.names, helper.name_count,
                             arena_printf(command_arena, "%s", name->valuestring));
            ARENA_APPEND(command_arena, session->result.helpers, session->result.helper_count,
                         helper);
        }
    }
}

static void list_edits(struct session *session)
{
    struct fix_result *result = &session->result;
    const cJSON *item, *name;
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(session->patch, "targets"))
    {
        cJSON_ArrayForEach(name, cJSON_GetObjectItem(item, "names"))
        {
            struct fix_edit edit = {
                .file = session_path(session, text_of(item, "file")),
                .line = (int64_t)cJSON_GetNumberValue(cJSON_GetObjectItem(item, "line")),
                .module = text_of(item, "module"),
                .name = text_of(name, "name"),
                .kind = text_of(name, "kind")};
            if (strcmp(edit.kind, "left") != 0)
                ARENA_APPEND(command_arena, result->edits, result->edit_count, edit);
        }
    }
    SORT(result->edits, result->edit_count, by_place);
}

static void add_check(struct session *session, const char *name, bool passed, const char *detail)
{
    ARENA_APPEND(command_arena, session->result.checks, session->result.check_count,
                 (struct fix_check){name, passed, detail});
}

static void add_passed_test(struct session *session)
{
    size_t loaded = session->result.file_count - session->untested_count;
    const char *rest = words_list(command_arena, session->untested, session->untested_count, "and");
    if (!loaded) {
        add_check(session, "test", false,
                  arena_printf(command_arena,
                               "the tests: they were not seen to load the edits of %s", rest));
        return;
    }
    add_check(
        session, "test", true,
        session->untested_count
            ? arena_printf(command_arena,
                           "the test command passes, having loaded %zu of the %zu edited files",
                           loaded, session->result.file_count)
            : "the test command passes, having loaded each edited file");
    if (session->untested_count)
        add_check(session, "untested files", false,
                  arena_printf(command_arena,
                               "the edits of %s, which the tests were not seen to load", rest));
    add_check(session, "linters", false,
              "linters, formatters and type checkers: they read your files without the edits");
}

static void add_test(struct session *session)
{
    if (!session->test)
        add_check(session, "test", false, "the project's tests: pass --test COMMAND");
    else if (session->test_before.status)
        add_check(session, "test", false,
                  arena_printf(command_arena, "the test command fails before any edit: it %s",
                               outcome_words(&session->test_before)));
    else
        add_passed_test(session);
}

static void add_unreached(struct session *session, const char *name, const char *question)
{
    add_check(session, name, false,
              arena_printf(command_arena,
                           "%s: that could not be tried inside the command. If it sets PYTHONPATH "
                           "itself, set that before importtrace instead",
                           question));
}

static void list_deferral_checks(struct session *session)
{
    if (!session->imports_checked)
        add_unreached(session, "imports", "whether each edited module and moved name imports");
    else
        add_check(session, "imports", true,
                  session->not_alone
                      ? "the edited modules that imported by themselves still do, and their moved "
                        "names resolve"
                      : "each edited module imports by itself, and each moved name resolves");
    if (session->not_alone)
        add_check(session, "imports alone", false,
                  arena_printf(command_arena,
                               "%s that did not import alone before the edits either",
                               words_count(command_arena, (int64_t)session->not_alone, "module")));
    if (!session->effects_checked)
        add_unreached(session, "effects", "whether a deferred module changes the others");
    else
        add_check(session, "effects", true,
                  "no deferred module changes a registry, class, handler or setting of the others");
}

static void list_exit_checks(struct session *session)
{
    add_check(session, "finalizers", true,
              arena_printf(command_arena,
                           "no finalizer that the faster %s writes, removes or closes a file, or "
                           "reaches another process",
                           session->until ? "start puts off" : "exit skips"));
    if (session->until)
        add_check(session, "later finalizers", false,
                  "finalizers of the cycles that the server drops later, which now run less often");
    add_check(session, "other finalizers", false,
              "finalizers that act only with other arguments: pass those commands with --also");
}

static void list_checks(struct session *session)
{
    bool varies = false;
    for (size_t i = 0; i < 2 * session->sample_count; i++)
        varies |= strcmp(session->samples[i % 2][i / 2], session->samples[i % 2][0]) != 0;
    add_check(session, "output", true,
              arena_printf(command_arena, "%s the same%s",
                           session->until ? "the output up to the --until text is"
                                          : "the exit status and the output are",
                           varies ? ", but for what varies between unedited runs" : ""));
    if (session->next)
        add_check(session, "also", true, "each --also command passes the same checks");
    if (session->result.edit_count)
        list_deferral_checks(session);
    if (session->result.fast_exit.is_made)
        list_exit_checks(session);
    add_test(session);
    if (session->result.edit_count)
        add_check(session, "other effects", false,
                  "what the deferred modules do to files, or to state that C code holds");
    if (session->lazy_is_ignored)
        add_check(session, "lazy", false,
                  "the gain, which needs Python 3.15. This one ignores PEP 810, so the checks were "
                  "made with the same imports deferred by other edits");
}

/* From a trace, since another command's edits may unload more than this one's search expected. */
static void find_remaining(struct session *session)
{
    struct outcome outcome;
    struct analysis *edited =
        session->patch ? trial_trace(session, (struct trial){.side = AFTER}, &outcome) : NULL;
    const struct profile *profile = edited ? &edited->profile : &session->analysis->profile;
    struct remaining_input input = {&session->deferral, session_gone(session, profile),
                                    session->root, source_remaining_read};
    session->result.remaining = remaining_find(&input, command_arena);
    trial_forget(edited);
}

bool fix_summarise(struct session *session)
{
    fix_result_account(&session->result, command_arena, &session->deferral, session->root);
    for (struct session *each = session; each; each = each->next)
        find_remaining(each);
    for (struct session *each = session->next; each; each = each->next)
        ARENA_APPEND(command_arena, session->result.also, session->result.also_count,
                     &each->result);
    list_edits(session);
    list_helpers(session);
    if (session->fast_patch && session->wants_fast_exit) {
        cJSON_Delete(session->patch);
        session->patch = cJSON_Duplicate(session->fast_patch, true);
        session->result.fast_exit.is_made = true;
    }
    if (!session->patch)
        return true;
    if (!fix_files_are_unchanged(session))
        return false;
    list_files(session);
    list_checks(session);
    /* With some room, since an environment's own start-up varies. */
    const struct fix_result *result = &session->result;
    if (session->lazy_is_ignored)
        session->result.forbidden_count = 0;
    else
        session->result.most_modules = result->after.modules + 2 + result->after.modules / 20;
    return true;
}

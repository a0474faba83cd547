#include "analysis/answers/savings.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/describe.h"

/* `--keep pkg` holds all of pkg, so `from pkg import sub` is named by its submodules. */
static void add_names_to_keep(struct arena *arena, struct plan_row *row,
                              const struct statement *statement)
{
    /* An installed program counts as the user's own, but `fix` leaves its files alone. */
    if (statement->owner != OWNER_USER || below_site_packages(statement->file))
        return;
    const struct string_list *submodules = arg_list(statement->span->args, KEY_SUBMODULES);
    for (size_t i = 0; i < MAX(submodules->count, 1); i++) {
        const char *name = submodules->count ? arena_printf(arena, "%s.%s", statement->target,
                                                            submodules->items[i])
                                             : statement->target;
        ARENA_APPEND(arena, row->keep, row->keep_count, words_shell_quoted(arena, name));
    }
}

/* Whole, unlike the one for display. `fix` turns tracing on itself. */
static const char *command_to_fix(struct arena *arena, const struct process *process)
{
    const struct string_list *argv = arg_list(process->header, KEY_ARGV);
    const char *text = NULL;
    for (size_t i = 0; i < argv->count; i++) {
        const char *word = words_shell_quoted(arena, argv->items[i]);
        if (strcmp(word, "-X") == 0 && i + 1 < argv->count &&
            strstr(argv->items[i + 1], "importtrace") == argv->items[i + 1])
            i++;
        else
            text = text ? arena_printf(arena, "%s %s", text, word) : word;
    }
    return text;
}

static void describe_plan(struct savings_answer *answer, const struct analysis *analysis)
{
    struct arena *arena = &answer->ranking.arena;
    const struct saving *whole = &answer->plan.whole;
    answer->plan_rows = arena_array(arena, whole->statement_count, sizeof *answer->plan_rows);
    for (size_t i = 0; i < whole->statement_count; i++)
        add_names_to_keep(arena, &answer->plan_rows[i], whole->statements[i]);
    const struct process *process = analysis->profile.processes[0];
    answer->command = command_to_fix(arena, process);
    answer->folder = arg_text(process->header, KEY_CWD);
    for (size_t i = 0; i < whole->statement_count && answer->command && !answer->fix.text; i++)
        if (answer->plan_rows[i].keep_count)
            answer->fix = fix_command_for(arena, analysis, answer->command);
}

struct savings_answer savings_answer(const struct analysis *analysis, size_t most,
                                     plan_editor *editor)
{
    struct savings_answer answer = {.overview = overview_of(analysis),
                                    .ranking = savings_rank(analysis),
                                    .plan = plan_build(analysis, editor)};
    struct savings *ranking = &answer.ranking;
    size_t kept = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        size_t *total = ranking->items[i].own ? &answer.own_total : &answer.library_total;
        if ((*total)++ < most) {
            ranking->items[kept] = ranking->items[i];
            saving_describe(analysis, ranking, &ranking->items[kept++]);
        }
    }
    ranking->count = kept;
    describe_plan(&answer, analysis);
    answer.own_count = MIN(answer.own_total, most);
    answer.never_used = answer.overview.has_uses ? never_used_of(analysis) : NULL;
    return answer;
}

void savings_find_remaining(struct savings_answer *answer,
                            void (*read)(struct remaining_readings *, struct arena *))
{
    const struct analysis *analysis = answer->overview.analysis;
    struct arena *arena = &answer->ranking.arena;
    bool *gone = arena_array(arena, analysis->profile.module_count, sizeof *gone);
    for (size_t i = 0; i < answer->plan.whole.module_count; i++)
        gone[answer->plan.whole.modules[i]->index] = true;
    struct remaining_input input = {answer->plan.model, gone, answer->folder, read};
    struct remaining *remaining = arena_array(arena, 1, sizeof *remaining);
    *remaining = remaining_find(&input, arena);
    answer->remaining = remaining;
}

void savings_answer_free(struct savings_answer *answer)
{
    savings_free(&answer->ranking);
    plan_free(&answer->plan);
}

struct what_if_answer what_if_answer(const struct analysis *analysis,
                                     const struct module *const *modules, size_t module_count,
                                     const struct statement *const *statements,
                                     size_t statement_count)
{
    struct what_if_answer answer = {
        .overview = overview_of(analysis),
        .modules = modules,
        .module_count = module_count,
        .storage = savings_without(analysis, modules, module_count, statements, statement_count)};
    struct arena *arena = &answer.storage.arena;
    struct saving *saving = answer.storage.items;
    if (!module_count)
        saving->judgement =
            verdict_on(analysis, (struct indexes){saving->labels, saving->statement_count}, arena);
    for (size_t i = 0; i < saving->statement_count; i++) {
        const struct module *kept = saving_leaves_loaded(analysis, saving, i);
        if (kept)
            ARENA_APPEND(arena, answer.kept, answer.kept_count, kept);
    }
    answer.saving = saving;
    return answer;
}

void what_if_answer_free(struct what_if_answer *answer)
{
    savings_free(&answer->storage);
}

#include "analysis/answers/page.h"

#include <stdlib.h>

#include "analysis/graph/why.h"

/* Longer lists would make the page slow to open. The commands give them whole. */
enum {
    MOST_SAVINGS = 40, /* of the user's own, and as many again in libraries */
    MOST_LINES = 5000,
    MOST_CALLEES = 500,
    MOST_SPANS = 300000
};

static void keep_the_slowest(struct lines_answer *answer)
{
    size_t lines = 0, callees = 0;
    while (lines < answer->line_count && lines < MOST_LINES &&
           answer->lines[lines].line->self_ns >= LEAST_SHOWN_LINE_NS)
        lines++;
    while (callees < answer->callee_count && callees < MOST_CALLEES &&
           answer->callees[callees]->self_ns >= LEAST_SHOWN_LINE_NS)
        callees++;
    answer->line_count = lines;
    answer->callee_count = callees;
}

static enum importer_place place_of_importer(const struct edge *edge)
{
    if (why_is_inside(edge))
        return IMPORTER_INSIDE;
    return edge->statement && edge->statement->owner == OWNER_USER ? IMPORTER_OWN : IMPORTER_OTHER;
}

static void add_importers(struct page_answer *answer, const struct analysis *analysis)
{
    const struct profile *profile = &analysis->profile;
    answer->importers =
        arena_array(&answer->arena, profile->module_count, sizeof *answer->importers);
    for (size_t i = 0; i < profile->module_count; i++) {
        struct importers *list = &answer->importers[i];
        struct edge *edges = why_importers(&analysis->graph, profile->modules[i], &list->count);
        list->rows = arena_array(&answer->arena, list->count, sizeof *list->rows);
        for (size_t j = 0; j < list->count; j++)
            list->rows[j] = (struct importer_row){edges[j], place_of_importer(&edges[j])};
        free(edges);
    }
}

static struct load_row load_row_of(const struct profile *profile, const struct span *span)
{
    struct load_row row = {.span = span,
                           .is_whole =
                               profile_module_of(profile, span)->total_ns == span_duration(span)};
    row.search.items = load_search(span, &row.search.count);
    row.resolutions.items = load_resolutions(span, &row.resolutions.count);
    row.effects.items = load_effects(span, &row.effects.count);
    if (!row.is_whole) {
        row.self_ns = module_self_ns(span);
        row.memory_kb = module_own_share(span, KEY_MEMORY_KB);
        row.phases = module_phases(span);
    }
    return row;
}

static void add_loads(struct page_answer *answer, const struct profile *profile)
{
    const struct span **spans = profile_spans(profile, CATEGORY_MODULE, &answer->load_count);
    answer->loads = arena_array(&answer->arena, answer->load_count, sizeof *answer->loads);
    for (size_t i = 0; i < answer->load_count; i++)
        answer->loads[i] = load_row_of(profile, spans[i]);
    free(spans);
}

static void add_spans(struct page_answer *answer, const struct analysis *analysis)
{
    const struct profile *profile = &analysis->profile;
    answer->spans = arena_array(&answer->arena, analysis->trace->span_count, sizeof *answer->spans);
    for (size_t i = 0; i < profile->process_count; i++) {
        for (size_t j = 0; j < profile->processes[i]->span_count; j++) {
            const struct span *span = profile->processes[i]->spans[j];
            struct link link = link_ending_at(span);
            answer->spans[span->index] = (struct span_row){.phase = (uint8_t)phase_of(span),
                                                           .failed = span_failed(span),
                                                           .imports = link.import != NULL,
                                                           .runs_code = link.module != NULL};
        }
    }
    const struct fleet *fleet = &analysis->fleet;
    for (size_t i = 0; i < fleet->late_count; i++)
        for (size_t j = 0; j < fleet->late[i]->span_count; j++)
            answer->spans[fleet->late[i]->spans[j]->index].late = true;
}

static size_t count_at_least(const int64_t *lengths, size_t count, int64_t least_ns)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += lengths[i] >= least_ns;
    return found;
}

/* A parent is at least as long as its child, so the spans that stay still nest. */
static int64_t choose_shortest(const struct profile *profile)
{
    int64_t *lengths = NULL, shortest_ns = 0;
    size_t count = 0;
    for (size_t i = 0; i < profile->process_count; i++)
        for (size_t j = 0; j < profile->processes[i]->span_count; j++)
            APPEND(lengths, count, span_elapsed(profile->processes[i]->spans[j]));
    /* Doubling and then halving finds the least length that few enough spans reach. */
    int64_t too_short_ns = -1;
    for (; count_at_least(lengths, count, shortest_ns) > MOST_SPANS;
         shortest_ns = 2 * shortest_ns + 1)
        too_short_ns = shortest_ns;
    while (shortest_ns - too_short_ns > 1) {
        int64_t middle_ns = too_short_ns + (shortest_ns - too_short_ns) / 2;
        if (count_at_least(lengths, count, middle_ns) > MOST_SPANS)
            too_short_ns = middle_ns;
        else
            shortest_ns = middle_ns;
    }
    free(lengths);
    return shortest_ns;
}

static struct flame depth_first(struct flame flame)
{
    flame.count = 0;
    for (const struct frame *frame = flame.frames[0]; frame; frame = frame_next(frame))
        flame.frames[flame.count++] = (struct frame *)frame;
    return flame;
}

struct page_answer page_answer(const struct analysis *analysis, const struct findings *findings,
                               const struct diff *diff, plan_editor *editor)
{
    struct page_answer answer = {.report = report_answer(analysis, MEASURE_SELF, REPORT_WHOLE),
                                 .savings = savings_answer(analysis, MOST_SAVINGS, editor),
                                 .doctor = doctor_answer(analysis, findings, true),
                                 .diff = diff,
                                 .shortest_span_ns = choose_shortest(&analysis->profile),
                                 .nesting = depth_first(flame_of_nesting(analysis)),
                                 .retention = depth_first(flame_of_retention(analysis))};
    if (diff)
        answer.old_nesting = depth_first(flame_of_nesting(diff->old->typical));
    answer.packages =
        rank_packages(&answer.arena, &analysis->profile, MEASURE_TOTAL, &answer.package_count);
    keep_the_slowest(&answer.report.lines);
    add_importers(&answer, analysis);
    add_loads(&answer, &analysis->profile);
    add_spans(&answer, analysis);
    return answer;
}

void page_answer_free(struct page_answer *answer)
{
    report_answer_free(&answer->report);
    savings_answer_free(&answer->savings);
    flame_free(&answer->nesting);
    flame_free(&answer->retention);
    flame_free(&answer->old_nesting);
    for (size_t i = 0; i < answer->load_count; i++) {
        free(answer->loads[i].search.items);
        free(answer->loads[i].resolutions.items);
        free(answer->loads[i].effects.items);
    }
    arena_free(&answer->arena);
}

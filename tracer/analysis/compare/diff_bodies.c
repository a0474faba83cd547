/* What changed inside bodies. */
#include <inttypes.h>
#include <string.h>

#include "analysis/compare/alignment.h"
#include "analysis/compare/diff.h"

/* A statement's time in each run of each side. */
struct sums {
    int64_t *old_ns, *new_ns;
    bool in_old, in_new;
};

static struct sums sums_start(struct arena *arena, const struct diff *diff)
{
    return (struct sums){.old_ns = arena_array(arena, diff->old->run_count, sizeof(int64_t)),
                         .new_ns = arena_array(arena, diff->new->run_count, sizeof(int64_t))};
}

static void add_old(struct sums *sums, const struct diff *diff, const int64_t *times_ns)
{
    for (size_t i = 0; i < diff->old->run_count; i++)
        sums->old_ns[i] += times_ns[i];
    sums->in_old = true;
}

static void add_new(struct sums *sums, const struct diff *diff, const int64_t *times_ns)
{
    for (size_t i = 0; i < diff->new->run_count; i++)
        sums->new_ns[i] += times_ns[i];
    sums->in_new = true;
}

/* False if it is too quick to list. */
static bool compare(const struct diff *diff, const struct sums *sums, struct change *change)
{
    *change = change_of(diff, NULL, spread_of(sums->old_ns, diff->old->run_count),
                        spread_of(sums->new_ns, diff->new->run_count));
    if (!diff->comparable || !diff->alike)
        change->verdict = SHIFT_UNKNOWN;
    change->trend = !sums->in_old                      ? TREND_ADDED
                    : !sums->in_new                    ? TREND_REMOVED
                    : !change_is_notable(diff, change) ? TREND_SAME
                    : change->change_ns > 0            ? TREND_SLOWER
                                                       : TREND_FASTER;
    return change->old.median_ns >= LEAST_SHOWN_LINE_NS ||
           change->new.median_ns >= LEAST_SHOWN_LINE_NS;
}

/* A row for each statement of a body, at the index of its first part. */
struct statement_row {
    struct sums sums;
    int64_t old_line;
};

static void add_lines(struct diff *diff, const struct measured_body *body,
                      const struct statement_row *rows)
{
    for (size_t i = 0; i < body->part_count; i++) {
        const struct measured_part *part = body->parts[i];
        struct line_change line = {.body = body,
                                   .old_line = rows[i].old_line,
                                   .new_line = rows[i].sums.in_new ? part->statement_line : 0,
                                   .source = part->source,
                                   .callee = part->callee};
        if (!rows[i].sums.old_ns || !compare(diff, &rows[i].sums, &line.change))
            continue;
        line.change.name =
            arena_printf(&diff->arena, "%s:%" PRId64, body->short_file, part->statement_line);
        ARENA_APPEND(&diff->arena, diff->lines, diff->line_count, line);
    }
}

/* Gives the row of each part, by part; and in `rows`, all of them. */
static struct statement_row **rows_of(struct arena *arena, const struct measured_body *body,
                                      struct statement_row **rows)
{
    *rows = arena_array(arena, body->part_count, sizeof **rows);
    struct statement_row **of_part = arena_array(arena, body->part_count, sizeof *of_part);
    for (size_t i = 0; i < body->part_count; i++)
        of_part[i] = i && body->parts[i]->statement_line == body->parts[i - 1]->statement_line
                         ? of_part[i - 1]
                         : &(*rows)[i];
    return of_part;
}

static struct sums *sums_of(struct arena *arena, const struct diff *diff, struct statement_row *row)
{
    if (!row->sums.old_ns)
        row->sums = sums_start(arena, diff);
    return &row->sums;
}

/* Either may be empty. An old part counts for the statement that it became. */
static void compare_body(struct diff *diff, const struct measured_body *old,
                         const struct measured_body *new, struct arena *arena)
{
    struct statement_row *old_rows, *new_rows;
    struct statement_row **of_old = rows_of(arena, old, &old_rows);
    struct statement_row **of_new = rows_of(arena, new, &new_rows);
    for (size_t i = 0; i < new->part_count; i++)
        add_new(sums_of(arena, diff, of_new[i]), diff, new->parts[i]->times_ns);
    const struct measured_part **pairs =
        old->part_count && new->part_count ? parts_align(old, new) : NULL;
    for (size_t i = 0, j = 0; i < old->part_count; i++) {
        bool paired = pairs && pairs[i];
        while (paired && new->parts[j] != pairs[i])
            j++;
        struct statement_row *row = paired ? of_new[j] : of_old[i];
        add_old(sums_of(arena, diff, row), diff, old->parts[i]->times_ns);
        row->old_line = row->old_line ? row->old_line : old->parts[i]->statement_line;
    }
    free(pairs);
    add_lines(diff, old, old_rows);
    add_lines(diff, new, new_rows);
    arena_reset(arena);
}

static bool has_module(const struct run_set *run_set, const char *name)
{
    return measured_is_present(run_set_find(run_set, &run_set->modules, name));
}

/* A body that ran on a side without being split there is left out: zero would be a false time. */
static void compare_lines(struct diff *diff, struct arena *arena)
{
    static const struct measured_body none;
    const struct body_set *old = &diff->old->bodies, *new = &diff->new->bodies;
    for (size_t i = 0; i < new->body_count; i++) {
        const struct measured_body *after = new->bodies[i];
        const struct measured_body *before = body_set_body(old, after->key);
        if (after->complete && (before ? before->complete : !has_module(diff->old, after->module)))
            compare_body(diff, before ? before : &none, after, arena);
    }
    for (size_t i = 0; i < old->body_count; i++) {
        const struct measured_body *before = old->bodies[i];
        if (before->complete && !body_set_body(new, before->key) &&
            !has_module(diff->new, before->module))
            compare_body(diff, before, &none, arena);
    }
}

static void compare_callee(struct diff *diff, const char *name, struct arena *arena)
{
    const struct measured_callee *old = body_set_callee(&diff->old->bodies, name);
    const struct measured_callee *new = body_set_callee(&diff->new->bodies, name);
    struct sums sums = sums_start(arena, diff);
    struct change change;
    if (old)
        add_old(&sums, diff, old->times_ns);
    if (new)
        add_new(&sums, diff, new->times_ns);
    if (compare(diff, &sums, &change)) {
        change.name = name;
        ARENA_APPEND(&diff->arena, diff->callees.items, diff->callees.count, change);
    }
}

static void compare_callees(struct diff *diff, struct arena *arena)
{
    const struct body_set *old = &diff->old->bodies, *new = &diff->new->bodies;
    if (old->has_gaps || new->has_gaps) {
        notes_add(&diff->notes, "Callees are not compared, since some bodies were not split.");
        return;
    }
    for (size_t i = 0; i < new->callee_count; i++)
        compare_callee(diff, new->callees[i]->name, arena);
    for (size_t i = 0; i < old->callee_count; i++)
        if (!body_set_callee(new, old->callees[i]->name))
            compare_callee(diff, old->callees[i]->name, arena);
}

void diff_bodies(struct diff *diff)
{
    bool in_old = diff->old->bodies.recorded_runs == diff->old->run_count;
    bool in_new = diff->new->bodies.recorded_runs == diff->new->run_count;
    if (in_old != in_new)
        notes_add(&diff->notes,
                  "Only %s was recorded with --lines, which adds to its times. Record both so to "
                  "compare statements and callees.",
                  in_old ? diff->old->path : diff->new->path);
    if (!in_old || !in_new)
        return;
    struct arena scratch = {0};
    compare_lines(diff, &scratch);
    compare_callees(diff, &scratch);
    arena_free(&scratch);
    SORT(diff->lines, diff->line_count, changes_by_size);
    SORT(diff->callees.items, diff->callees.count, changes_by_size);
}

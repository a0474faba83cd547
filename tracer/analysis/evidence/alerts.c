#include "analysis/evidence/alerts.h"

#include <string.h>

#include "analysis/evidence/child_alerts.h"
#include "analysis/evidence/doubt.h"

static const char *keep(struct alerts *alerts, const char *text)
{
    return text ? strings_intern(&alerts->texts, text, strlen(text)) : NULL;
}

static void add(struct alerts *alerts, struct alert alert)
{
    alert.clause = keep(alerts, alert.clause);
    struct lookup_key key = {(uintptr_t)alert.clause, alert.incomplete, 0};
    struct alert *known = lookup_get(&alerts->by_words, key);
    if (known) {
        known->count += alert.count;
        return;
    }
    alert.detail = keep(alerts, alert.detail);
    known = memcpy(arena_array(&alerts->texts.arena, 1, sizeof alert), &alert, sizeof alert);
    lookup_put(&alerts->by_words, key, known);
    APPEND(alerts->items, alerts->count, known);
}

static int by_seriousness(const void *left, const void *right)
{
    const struct alert *a = *(struct alert *const *)left, *b = *(struct alert *const *)right;
    int order = ORDER(b->incomplete, a->incomplete);
    order = order ? order : ORDER(a->kind, b->kind);
    order = order ? order : ORDER(a->pid, b->pid);
    return order ? order : strcmp(a->clause, b->clause);
}

static void add_found(struct alerts *alerts, struct alert alert, const struct process *process)
{
    alert.pid = process->pid;
    alert.count = 1;
    if (alert.clause)
        add(alerts, alert);
}

void alerts_add_doubt(struct alerts *alerts, const char *doubt)
{
    alerts->doubt = alerts->doubt ?: keep(alerts, doubt);
}

void alerts_find(struct alerts *alerts, const struct process_ending *endings, size_t count)
{
    struct arena scratch = {0};
    for (size_t i = 0; i < count; i++) {
        const struct process_ending *ending = &endings[i];
        for (alert_source *const *source = alert_sources; *source; source++)
            add_found(alerts, (*source)(&scratch, ending), ending->process);
        add_found(alerts, alert_about_running(&scratch, ending), ending->process);
        for (size_t j = 0; j < ending->children.untraced_count; j++)
            add_found(alerts, alert_about_untraced(&scratch, ending, ending->children.untraced[j]),
                      ending->process);
        alerts_add_doubt(alerts, doubt_find(&scratch, ending));
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    SORT(alerts->items, alerts->count, by_seriousness);
}

void alerts_merge(struct alerts *alerts, const struct alerts *other)
{
    for (size_t i = 0; i < other->count; i++)
        add(alerts, *other->items[i]);
    alerts_add_doubt(alerts, other->doubt);
    SORT(alerts->items, alerts->count, by_seriousness);
}

void alerts_merge_named(struct alerts *alerts, const struct alerts *other, const char *name)
{
    for (size_t i = 0; i < other->count; i++) {
        struct alert alert = *other->items[i];
        alert.clause = arena_printf(&alerts->texts.arena, "in %s, %s", name, alert.clause);
        add(alerts, alert);
    }
    SORT(alerts->items, alerts->count, by_seriousness);
}

/* Where a pool happened to stop its workers differs from run to run, and tells nothing. */
static bool failures_are_among(const struct alerts *alerts, const struct alerts *other)
{
    for (size_t i = 0; i < alerts->count; i++) {
        const struct alert *alert = alerts->items[i];
        if ((alert->kind == ALERT_CRASH || alert->kind == ALERT_STATUS) &&
            !strings_find(&other->texts, alert->clause, strlen(alert->clause)))
            return false;
    }
    return true;
}

bool alerts_agree(const struct alerts *left, const struct alerts *right)
{
    return failures_are_among(left, right) && failures_are_among(right, left);
}

const char *alerts_gap(const struct alerts *alerts)
{
    return alerts->count && alerts->items[0]->incomplete ? alerts->items[0]->clause : NULL;
}

const char *alerts_why_incomplete(const struct alerts *alerts)
{
    for (size_t i = 0; i < alerts->count; i++)
        if (alerts->items[i]->incomplete || alerts->items[i]->kind == ALERT_CRASH ||
            alerts->items[i]->kind == ALERT_STATUS)
            return alerts->items[i]->clause;
    return alerts->doubt;
}

void alerts_free(struct alerts *alerts)
{
    free(alerts->items);
    lookup_free(&alerts->by_words);
    strings_free(&alerts->texts);
}

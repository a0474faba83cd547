/* Runs the diagnoses in the table, and sorts their findings. */
#include <stdlib.h>

#include "analysis/callers.h"
#include "analysis/doctor/facts/facts.h"

#define SKIP(kind, name)
#define NAME(kind, name) [kind] = (name),
#define ROW_NAME(kind, name, file, rank) NAME(kind, name)
#define DECLARE(kind, name, file, rank) extern const struct diagnosis file##_diagnosis;
#define ROW(kind, name, file, rank) {&file##_diagnosis, (rank)},

DIAGNOSES(DECLARE, SKIP)

const char *const finding_kind_names[FINDING_KIND_COUNT] = {DIAGNOSES(ROW_NAME, NAME)};
const char *const severity_names[SEVERITY_COUNT] = {"error", "warning", "note", "benign"};
const char *const fact_topic_names[FACT_TOPIC_COUNT] = {"asked", "distribution", "elsewhere",
                                                        "path",  "history",      "warning"};

static const struct row {
    const struct diagnosis *diagnosis;
    int rank;
} rows[] = {DIAGNOSES(ROW, SKIP)};

static int by_rank(const void *left, const void *right)
{
    return ((const struct row *)left)->rank - ((const struct row *)right)->rank;
}

/* Either of `error` and `absence` may be NULL. */
static bool offer(struct doctor *doctor, const struct diagnosis *diagnosis,
                  const struct import_error *error, const struct absence *absence)
{
    struct finding *finding =
        absence && diagnosis->explain_absence ? diagnosis->explain_absence(doctor, absence) : NULL;
    if (finding && error)
        mark_if_swallowed(doctor, finding, error, absence->kind == ABSENT_MODULE);
    return finding || (error && diagnosis->explain && diagnosis->explain(doctor, error));
}

static bool comes_through_module(const struct args *exception)
{
    for (size_t i = 0; caller_at(exception, i).file; i++)
        if (strcmp(caller_at(exception, i).function, "<module>") == 0)
            return true;
    return false;
}

static void offer_exception(struct doctor *doctor, const struct row *ranked,
                            const struct process *process, const struct args *exception)
{
    struct absence absence;
    if (!absence_in_exception(doctor, process, exception, &absence))
        return;
    /* Many threads may die of it, and one that died inside an import has a finding already. */
    if (exception != process->uncaught &&
        (doctor_accounts_for(doctor, exception) || comes_through_module(exception) ||
         !doctor_is_new(doctor, FINDING_MISSING_NAME, absence.whole)))
        return;
    for (size_t k = 0; k < COUNT_OF(rows); k++)
        if (offer(doctor, ranked[k].diagnosis, NULL, &absence))
            break;
}

/* Most healthy programs have one, and it is not worth reading every project's metadata for. */
static bool is_optional_dependency(struct doctor *doctor, const struct import_error *error,
                                   const struct absence *absence)
{
    return error->outcome == OUTCOME_CAUGHT && absence->kind == ABSENT_MODULE &&
           site_owner(error->top) != OWNER_USER && error_is_expected(doctor, error, true);
}

static void explain_errors(struct doctor *doctor)
{
    struct row ranked[COUNT_OF(rows)];
    qsort(memcpy(ranked, rows, sizeof rows), COUNT_OF(rows), sizeof *rows, by_rank);
    size_t count;
    struct import_error *errors = errors_find(doctor, &count);
    count = errors_join_consequences(doctor, errors, count);
    struct absence absence;
    for (size_t i = 0; i < count; i++) {
        bool is_absence = absence_in_error(doctor, &errors[i], &absence) &&
                          !is_optional_dependency(doctor, &errors[i], &absence);
        for (size_t k = 0; k < COUNT_OF(rows); k++)
            if (offer(doctor, ranked[k].diagnosis, &errors[i], is_absence ? &absence : NULL))
                break;
    }
    for (size_t p = 0; p < doctor->profile->process_count; p++) {
        const struct process *process = doctor->profile->processes[p];
        if (process->uncaught && !has_fatal_finding(doctor, process))
            offer_exception(doctor, ranked, process, process->uncaught);
        for (size_t i = 0; i < process->reported_count; i++)
            offer_exception(doctor, ranked, process, process->reported[i].args);
    }
}

static int by_seriousness(const void *left, const void *right)
{
    const struct finding *a = *(struct finding *const *)left, *b = *(struct finding *const *)right;
    int order = ORDER(a->severity, b->severity);
    order = order ? order : ORDER(b->fatal, a->fatal);
    order = order ? order : ORDER(a->span->index, b->span->index);
    return order ? order : ORDER(a->kind, b->kind);
}

struct findings findings_find(const struct analysis *analysis, struct file_system *file_system)
{
    struct findings findings = {0};
    struct doctor doctor;
    doctor_open(&doctor, analysis, file_system, &findings);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].diagnosis->scan)
            rows[i].diagnosis->scan(&doctor);
    explain_errors(&doctor);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].diagnosis->check)
            rows[i].diagnosis->check(&doctor);
    facts_add(&doctor);
    note_limits(&doctor);
    doctor_close(&doctor);

    SORT(findings.items, findings.count, by_seriousness);
    for (size_t i = 0; i < findings.count; i++)
        findings.counts[findings.items[i]->severity]++;
    return findings;
}

void findings_free(struct findings *findings)
{
    notes_free(&findings->notes);
    arena_free(&findings->arena);
    arena_free(&findings->quoted);
    *findings = (struct findings){0};
}

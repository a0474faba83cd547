#include "analysis/doctor/findings.h"

#include <stdlib.h>

#include "analysis/doctor/checks.h"

const char *const finding_kind_names[FINDING_KIND_COUNT] = {
    [FINDING_RELATIVE_IN_MAIN] = "relative-in-main",
    [FINDING_BEYOND_TOP_LEVEL] = "beyond-top-level",
    [FINDING_IMPLICIT_RELATIVE] = "implicit-relative",
    [FINDING_NOT_A_PACKAGE] = "not-a-package",
    [FINDING_NOT_FOUND] = "not-found",
    [FINDING_CIRCULAR] = "circular",
    [FINDING_SHADOWED] = "shadowed",
    [FINDING_LOADED_TWICE] = "loaded-twice",
    [FINDING_MISSING_INIT_FUNCTION] = "missing-init-function",
    [FINDING_LEGACY_FINDER] = "legacy-finder",
    [FINDING_SWALLOWED_ERROR] = "swallowed-error",
    [FINDING_RAISED] = "raised",
    [FINDING_STALE_BYTECODE] = "stale-bytecode",
    [FINDING_SLOW_SEARCH] = "slow-search",
    [FINDING_SIDE_EFFECT] = "side-effect",
    [FINDING_LAZY_DEFEATED] = "lazy-defeated",
};

const char *const severity_names[SEVERITY_COUNT] = {"error", "warning", "note", "benign"};

static int by_seriousness(const void *left, const void *right)
{
    const struct finding *a = *(struct finding *const *)left, *b = *(struct finding *const *)right;
    if (a->severity != b->severity)
        return a->severity < b->severity ? -1 : 1;
    if (a->fatal != b->fatal)
        return a->fatal ? -1 : 1;
    if (a->span != b->span)
        return a->span->index < b->span->index ? -1 : 1;
    return (a->kind > b->kind) - (a->kind < b->kind);
}

struct findings findings_find(const struct analysis *analysis, struct file_system *file_system)
{
    struct findings findings = {0};
    struct doctor doctor;
    doctor_open(&doctor, analysis, file_system, &findings);
    check_shadows(&doctor);
    check_legacy_finders(&doctor);
    check_failures(&doctor);
    check_uncaught_shadows(&doctor);
    check_uncaught_attributes(&doctor);
    check_loaded_twice(&doctor);
    check_benign_cycles(&doctor);
    check_bytecode(&doctor);
    check_searches(&doctor);
    check_side_effects(&doctor);
    check_lazy_imports(&doctor);
    note_limits(&doctor);
    doctor_close(&doctor);

    if (findings.count)
        qsort(findings.items, findings.count, sizeof *findings.items, by_seriousness);
    for (size_t i = 0; i < findings.count; i++)
        findings.counts[findings.items[i]->severity]++;
    return findings;
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->items[i]->evidence.items);
        free(findings->items[i]->edits.items);
    }
    free(findings->items);
    free(findings->notes);
    arena_free(&findings->arena);
    *findings = (struct findings){0};
}

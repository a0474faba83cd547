/* A folder without __init__.py, which Python 3 takes for a package and Python 2 does not. */
#include "analysis/doctor/diagnosis.h"

static struct finding *explain(struct doctor *doctor, const struct absence *absence)
{
    const char *version = arg_text_or(process_of(absence->span)->header, KEY_PYTHON, "");
    if (absence->kind == ABSENT_ATTRIBUTE || !absence->searched || !text_after(version, "2."))
        return NULL;
    for (size_t i = 0; i < absence->searched->count; i++) {
        const char *entry = absence->searched->entries[i].folder;
        const char *folder = FORMAT(doctor, "%s/%s", entry, absence->tail);
        const char *found = module_file_in(doctor, entry, absence->tail);
        if (!found || strcmp(found, folder) != 0)
            continue;
        struct finding *finding =
            absence_report(doctor, absence, FINDING_MISSING_INIT, absence->whole);
        const char *shown = short_path(absence->span, folder);
        finding->message =
            FORMAT(doctor, "%s has no __init__.py, so Python 2 does not import it as %s.", shown,
                   absence->whole);
        finding->fix = FORMAT(doctor, "Add an empty %s/__init__.py.", shown);
        return finding;
    }
    return NULL;
}

const struct diagnosis missing_init_diagnosis = {.explain_absence = explain};

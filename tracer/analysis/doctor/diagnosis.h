/* What the file of a diagnosis defines, and works with. table.h lists them. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_DIAGNOSIS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_DIAGNOSIS_H

#include <string.h>

#include "analysis/doctor/absence.h"
#include "analysis/doctor/edits.h"
#include "analysis/doctor/import_error.h"
#include "analysis/doctor/invocation.h"
#include "analysis/doctor/module_files.h"
#include "analysis/doctor/source.h"

/* The stages, in order. Any may be NULL. */
struct diagnosis {
    /* Reports causes on which errors may then be blamed. */
    void (*scan)(struct doctor *doctor);

    /* Reports the error and returns true, or leaves it to the next diagnosis. */
    bool (*explain)(struct doctor *doctor, const struct import_error *error);

    /* The same, for a module or name that was needed and is not there, inside an import or not.
     * Returns its finding, or NULL. */
    struct finding *(*explain_absence)(struct doctor *doctor, const struct absence *absence);

    /* Reports what made no import fail. */
    void (*check)(struct doctor *doctor);
};

#endif

/* `package.module`, used as an attribute when only the package was imported. */
#include "analysis/doctor/diagnosis.h"

static struct finding *explain(struct doctor *doctor, const struct absence *absence)
{
    if (absence->kind != ABSENT_ATTRIBUTE ||
        find_module_span(doctor, process_of(absence->span), absence->whole))
        return NULL;
    for (size_t i = 0; i < absence->searched->count; i++) {
        if (!module_file_in(doctor, absence->searched->entries[i].folder, absence->tail))
            continue;
        struct finding *finding =
            absence_report(doctor, absence, FINDING_UNIMPORTED, absence->whole);
        finding->message = FORMAT(doctor,
                                  "%s is used, but nothing imported it. Importing a package does "
                                  "not import its submodules.",
                                  finding->module);
        finding->fix = FORMAT(doctor, "Add `import %s` to the file that uses it.", finding->module);
        return finding;
    }
    return NULL;
}

const struct diagnosis unimported_diagnosis = {.explain_absence = explain};

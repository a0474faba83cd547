/* A module or a name that this version of the standard library no longer has, or has not yet. */
#include "analysis/doctor/installed/distributions.h"
#include "analysis/doctor/installed/installed.h"

static const struct known_name *change_for(struct doctor *doctor, const struct absence *absence)
{
    static const struct known_name abstract_class = {
        .instead = "Use the one in collections.abc", .change = NAME_REMOVED, .minor = 10};
    if (absence->holder && origin_owner(absence->holder) != OWNER_STDLIB)
        return NULL;
    /* missing_name.c rewrites the user's own from-import. */
    if (strcmp(absence->parent, "collections") == 0 && is_collection_class(absence->tail))
        return absence->kind == ABSENT_NAME && site_owner(absence->span) == OWNER_USER
                   ? NULL
                   : &abstract_class;
    /* The user's own module of that name may be what is meant. */
    return module_file_in(doctor, absolute_at(doctor, absence->span, "."), absence->whole)
               ? NULL
               : known_name(absence->whole);
}

static struct finding *explain(struct doctor *doctor, const struct absence *absence)
{
    const struct known_name *known = change_for(doctor, absence);
    long minor = python_minor(process_of(absence->span));
    bool removed = known && known->change == NAME_REMOVED && minor >= known->minor;
    if (!removed && !(known && known->change == NAME_ADDED && minor && minor < known->minor))
        return NULL;
    struct finding *finding =
        absence_report(doctor, absence, FINDING_STANDARD_LIBRARY, absence->whole);
    finding->message =
        removed
            ? FORMAT(doctor, "There is no %s: Python 3.%d removed it from the standard library.",
                     absence->whole, known->minor)
            : FORMAT(doctor, "%s is new in Python 3.%d, and this is 3.%ld.", absence->whole,
                     known->minor, minor);
    const struct distribution *asker = distribution_of(doctor, absence->span, absence->asker);
    if (asker)
        EXTEND(doctor, finding->message, "%s needs it.", asker->title);
    const char *project = text_after(known->instead, "Install ");
    bool is_stand_in = project && strstr(project, ", which provides it");
    if (asker && !is_stand_in)
        finding->fix =
            FORMAT(doctor, "Install a version of %s that supports Python 3.%ld, or use 3.%d.",
                   asker->name, minor, known->minor - removed);
    else if (removed && known->minor > 10)
        finding->fix = FORMAT(doctor, "%s. Or use Python 3.%d.", known->instead, known->minor - 1);
    else
        finding->fix = FORMAT(doctor, "%s.", known->instead);
    if (is_stand_in) {
        project = text_before(doctor->arena, project, ",");
        finding->command =
            asker ? command_install(doctor, absence->span, asker, project)
                  : FORMAT(doctor, "%s -m pip install %s",
                           invocation_of(doctor, process_of(absence->span)).python, project);
    }
    return finding;
}

const struct diagnosis standard_library_diagnosis = {.explain_absence = explain};

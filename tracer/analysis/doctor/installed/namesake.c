/* A project that was installed for its name, where a well-known module of that name comes from
 * another: `pip install serial`, for pyserial. */
#include "analysis/doctor/installed/distributions.h"
#include "analysis/doctor/installed/installed.h"

struct namesake {
    const char *module, *meant;
    const struct distribution *installed;
};

static bool find_namesake(struct doctor *doctor, const struct span *module, struct namesake *found)
{
    if (!module)
        return false;
    const char *top = name_head(doctor->arena, module->name);
    const struct known_name *known = known_name(top);
    if (!known || known->change != NAME_OF_PROJECT)
        return false;
    *found = (struct namesake){top, known->instead, distribution_of_module(doctor, module)};
    return found->installed && is_same_project(found->installed->name, top);
}

static void describe(struct doctor *doctor, struct finding *finding, const struct namesake *found)
{
    finding->message = FORMAT(doctor,
                              "%s comes from the project %s. The well-known module of that name "
                              "is another one, from %s.",
                              found->module, found->installed->title, found->meant);
    finding->fix =
        FORMAT(doctor, "If you meant that, uninstall %s and install %s, in your requirements too.",
               found->installed->name, found->meant);
    const char *removal =
        command_uninstall(doctor, finding->span, found->installed, found->installed->name);
    if (removal)
        finding->command =
            FORMAT(doctor, "%s && %s", removal,
                   command_install(doctor, finding->span, found->installed, found->meant));
}

static struct finding *explain_absence(struct doctor *doctor, const struct absence *absence)
{
    struct namesake found;
    if (!find_namesake(doctor, absence->holder, &found))
        return NULL;
    struct finding *finding = absence_report(doctor, absence, FINDING_NAMESAKE, found.module);
    describe(doctor, finding, &found);
    return finding;
}

/* Several were last released for Python 2, and do not import at all. */
static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const struct known_name *lacked = known_name(error->name);
    bool is_old = error_is(error, "SyntaxError") || (lacked && lacked->change == NAME_RENAMED);
    struct namesake found;
    if (!is_old || !error->broken ||
        !find_namesake(doctor, error->raised ? error->raised : error->root->module, &found))
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_NAMESAKE, found.module);
    describe(doctor, finding, &found);
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

const struct diagnosis namesake_diagnosis = {.explain = explain,
                                             .explain_absence = explain_absence};

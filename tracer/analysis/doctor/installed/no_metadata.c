/* A module that looks up a distribution, usually its own for the version, which is not installed.
 */
#include "analysis/doctor/installed/distributions.h"

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const char *message = error_is(error, "PackageNotFoundError") ? error_message(error) : NULL;
    if (!error->raised || !message || !*message)
        return false;
    const char *name = strrchr(message, ' ') ? strrchr(message, ' ') + 1 : message;
    if (distribution_named(doctor, error->root, name))
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_NO_METADATA, error->name);
    finding->message = FORMAT(doctor,
                              "%s asks for the metadata of the project %s, and no .dist-info "
                              "folder on sys.path has it.",
                              error->name, name);
    if (origin_owner(error->raised) == OWNER_USER)
        finding->fix = FORMAT(doctor,
                              "Having its source on sys.path is not enough. Install %s, with `pip "
                              "install -e` if it is yours, and check that this is its name.",
                              name);
    else
        finding->fix = FORMAT(doctor,
                              "Install %s. If the environment was bundled or pruned, keep its "
                              ".dist-info folders.",
                              name);
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

const struct diagnosis no_metadata_diagnosis = {.explain = explain};

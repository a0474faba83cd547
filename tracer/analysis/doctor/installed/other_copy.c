/* A module that is installed in two folders of sys.path, where only the later has what is needed.
 */
#include "analysis/doctor/installed/distributions.h"

static struct finding *explain(struct doctor *doctor, const struct absence *absence)
{
    const struct distribution *used = distribution_of_module(doctor, absence->holder);
    if (!used || module_running(absence->span, absence->parent) == absence->holder)
        return NULL;
    const struct search_path *path = search_path_at(doctor, absence->span);
    for (size_t i = search_path_index(path, used->root) + 1; i < path->count; i++) {
        const char *root = path->entries[i].folder;
        const char *file = strcmp(root, used->root) ? absence_met_in(doctor, absence, root) : NULL;
        const struct distribution *other = distribution_of(doctor, absence->span, file);
        if (!other || strcmp(other->title, used->title) == 0)
            continue;
        struct finding *finding =
            absence_report(doctor, absence, FINDING_OTHER_COPY, absence->parent);
        finding->message = FORMAT(doctor,
                                  "%s is installed twice. %s, in %s, is found first and has no "
                                  "%s. %s, in %s, has it.",
                                  name_head(doctor->arena, absence->parent), used->title,
                                  used->root, absence->whole, other->title, root);
        finding->fix = FORMAT(doctor, "Uninstall the first, or keep its folder off sys.path: check "
                                      "PYTHONPATH, and use -s if it is the user's site-packages.");
        return finding;
    }
    return NULL;
}

const struct diagnosis other_copy_diagnosis = {.explain_absence = explain};

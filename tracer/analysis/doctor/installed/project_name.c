/* The name that a project is installed by, used as the name of its module. */
#include "analysis/doctor/installed/distributions.h"
#include "analysis/doctor/installed/installed.h"

enum {
    MOST_NAMED = 6
};

/* The outermost module on a path in RECORD that is more than a namespace, or "". */
static const char *module_on(struct doctor *doctor, const char *root, const char *path)
{
    for (const char *name = ""; *path;) {
        const char *part = text_before(doctor->arena, path, "/.,");
        name = name_join(doctor->arena, name, part);
        path += strlen(part);
        if (*part == '_' || !name_is_importable(part))
            break;
        const char *file = module_file_in(doctor, root, name);
        if (file && (*path != '/' || !names_in(doctor, file)))
            return name;
        if (*path++ != '/')
            break;
    }
    return "";
}

/* Its public modules that are there. */
static size_t modules_of(struct doctor *doctor, const struct distribution *distribution,
                         const char *names[MOST_NAMED])
{
    const struct string_list *lines = distribution_file(doctor, distribution, "RECORD");
    lines = lines->count ? lines : distribution_file(doctor, distribution, "top_level.txt");
    size_t count = 0;
    for (size_t i = 0; i < lines->count && count < MOST_NAMED; i++) {
        const char *name = module_on(doctor, distribution->root, lines->items[i]);
        bool skip = !*name || TEXT_IS_ONE_OF(name, "test", "tests", "docs", "examples");
        for (size_t k = 0; k < count; k++)
            skip |= strcmp(names[k], name) == 0;
        if (!skip)
            names[count++] = name;
    }
    return count;
}

static bool has_code(struct doctor *doctor, const struct distribution *distribution)
{
    const struct string_list *record = distribution_file(doctor, distribution, "RECORD");
    for (size_t i = 0; i < record->count; i++)
        if (TEXT_IS_ONE_OF(name_tail(text_before(doctor->arena, record->items[i], ",")), "py",
                           "pyc", "so", "pyd", "pth"))
            return true;
    return !record->count;
}

static struct finding *explain_empty(struct doctor *doctor, const struct absence *absence,
                                     const struct distribution *distribution)
{
    struct finding *finding = absence_report(doctor, absence, FINDING_PROJECT_NAME, absence->tail);
    finding->message =
        FORMAT(doctor, "%s is installed, but it holds no modules.", distribution->title);
    add_evidence_at(doctor, finding, FORMAT(doctor, "%s/RECORD", distribution->info), 0,
                    "lists no Python file");
    finding->fix = "If it is your project, its build found no packages: name them in its build "
                   "settings, and install it again. Otherwise it only stands for another project.";
    return finding;
}

static struct finding *explain(struct doctor *doctor, const struct absence *absence)
{
    if (absence->kind != ABSENT_MODULE || *absence->parent)
        return NULL;
    const struct distribution *installed = distribution_named(doctor, absence->span, absence->tail);
    if (installed && !has_code(doctor, installed))
        return explain_empty(doctor, absence, installed);
    const char *names[MOST_NAMED] = {installed ? NULL : module_of_project(absence->tail)};
    size_t count = installed ? modules_of(doctor, installed, names) : names[0] != NULL;
    for (size_t i = 0; i < count; i++)
        count = name_is_within(names[i], absence->tail) ? 0 : count;
    const struct known_name *known = known_name(absence->tail);
    if (!count || known)
        return NULL;

    struct finding *finding = absence_report(doctor, absence, FINDING_PROJECT_NAME, absence->tail);
    finding->message =
        FORMAT(doctor, "%s is the name of a project, not of a module. %s provides %s.",
               absence->tail, installed ? installed->title : "That project",
               words_list(doctor->arena, names, count, "and"));
    finding->fix = FORMAT(doctor, "Import %s%s.", words_list(doctor->arena, names, count, "or"),
                          installed ? "" : ", and install the project if that is missing too");
    struct missing_module missing = {.finding = finding,
                                     .error = absence->error,
                                     .span = absence->span,
                                     .rest = name_is_within(absence->error->name, absence->tail)
                                                 ? absence->error->name + strlen(absence->tail)
                                                 : ""};
    if (count == 1 && (!absence->error->import || site_owner(absence->span) == OWNER_USER))
        import_instead(doctor, &missing, names[0]);
    return finding;
}

const struct diagnosis project_name_diagnosis = {.explain_absence = explain};

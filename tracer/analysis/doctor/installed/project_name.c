/* The name that a project is installed by, used as the name of its module. */
#include "analysis/doctor/helper.h"
#include "analysis/doctor/installed/distributions.h"
#include "analysis/doctor/installed/installed.h"

enum {
    MOST_NAMED = 6
};

/* Its public modules that are there. */
static size_t modules_of(struct doctor *doctor, const struct distribution *distribution,
                         const char *names[MOST_NAMED])
{
    cJSON *request = helper_request("projects");
    cJSON_AddItemToObject(request, "metadata", cJSON_CreateStringArray(&distribution->info, 1));
    cJSON *reply = helper_ask(doctor, request);
    const struct string_list *modules = reply_texts(doctor, reply, "modules");
    cJSON_Delete(reply);
    size_t count = 0;
    for (size_t i = 0; i < modules->count && count < MOST_NAMED; i++)
        if (*modules->items[i] != '_' &&
            module_file_in(doctor, distribution->root, modules->items[i]))
            names[count++] = modules->items[i];
    return count;
}

static bool has_code(const struct distribution *distribution)
{
    for (size_t i = 0; i < distribution->file_count; i++)
        if (TEXT_IS_ONE_OF(name_tail(distribution->files[i].path), "py", "pyc", "so", "pyd", "pth"))
            return true;
    return !distribution->file_count;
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
    if (installed && !has_code(installed))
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

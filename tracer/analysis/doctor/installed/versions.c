/* Installed distributions that do not fit each other, or this Python. */
#include "analysis/doctor/installed/distributions.h"
#include "analysis/doctor/installed/installed.h"

static void suggest_version(struct doctor *doctor, struct finding *finding,
                            const struct distribution *provider, const struct requirement *wanted)
{
    finding->fix = FORMAT(doctor, "Install a version of %s that it accepts.", provider->name);
    add_source_to_fix(doctor, finding, provider);
    if (!wanted->is_direct)
        finding->command = command_change_version(
            doctor, finding->span, provider, words_shell_quoted(doctor->arena, wanted->argument));
}

/* Reports a requirement on `provider` that its version does not meet. */
static struct finding *explain_unmet(struct doctor *doctor, const struct absence *absence,
                                     const struct distribution *asker,
                                     const struct distribution *provider)
{
    const struct requirement *wanted = requirement_on(asker, provider);
    if (!wanted || !wanted->is_unmet)
        return NULL;
    struct finding *finding = absence_report(doctor, absence, FINDING_VERSIONS, absence->parent);
    finding->message = FORMAT(doctor, "%s requires %s, but %s is installed, and has no %s.",
                              asker->title, wanted->text, provider->title, absence->whole);
    suggest_version(doctor, finding, provider, wanted);
    return finding;
}

/* The asker names a URL for the provider, but what is installed under that name is from an index.
 */
static struct finding *explain_other_source(struct doctor *doctor, const struct absence *absence,
                                            const struct distribution *asker,
                                            const struct distribution *provider)
{
    const struct requirement *wanted = requirement_on(asker, provider);
    if (!wanted || !wanted->is_direct || !provider->from_index)
        return NULL;
    struct finding *finding = absence_report(doctor, absence, FINDING_VERSIONS, absence->parent);
    finding->message = FORMAT(doctor, "%s requires %s, but %s is from an index, and has no %s.",
                              asker->title, wanted->text, provider->title, absence->whole);
    finding->fix = "Install it from the URL. The one from the index may be another project.";
    if (wanted->argument)
        finding->command =
            command_install(doctor, absence->span, provider,
                            FORMAT(doctor, "--force-reinstall %s",
                                   words_shell_quoted(doctor->arena, wanted->argument)));
    return finding;
}

static bool could_provide(struct doctor *doctor, const char *project, const char *module)
{
    const struct known_name *known = known_name(module);
    if (known)
        return known->change == NAME_OF_PROJECT && is_same_project(project, known->instead);
    return is_same_project(project, module) ||
           is_same_project(project, FORMAT(doctor, "py%s", module)) ||
           is_same_project(project, FORMAT(doctor, "python-%s", module));
}

/* The asker's own metadata names the project, so this is no guess at what to install. */
static struct finding *explain_uninstalled(struct doctor *doctor, const struct absence *absence,
                                           const struct distribution *asker)
{
    const struct requirement *best = NULL;
    for (size_t i = 0; i < asker->requirement_count; i++) {
        const struct requirement *wanted = &asker->requirements[i];
        bool is_narrower =
            !best || (best->extra && (!wanted->extra ||
                                      TEXT_IS_ONE_OF(best->extra, "all", "dev", "test", "tests")));
        if (is_narrower && could_provide(doctor, wanted->name, absence->whole) &&
            !distribution_named(doctor, absence->span, wanted->name))
            best = wanted;
    }
    if (!best)
        return NULL;
    struct finding *finding = absence_report(doctor, absence, FINDING_REQUIREMENT, absence->whole);
    finding->message =
        FORMAT(doctor, "%s requires %s%s, which is not installed.", asker->title, best->text,
               best->extra ? FORMAT(doctor, " for its extra `%s`", best->extra) : "");
    finding->fix = best->extra ? FORMAT(doctor, "Install it, and depend on %s[%s] from now on.",
                                        asker->name, best->extra)
                               : "Install it.";
    finding->command = command_add_requirement(doctor, absence->span, asker, best);
    if (best->is_direct)
        EXTEND(doctor, finding->fix,
               "Use its URL: on an index, the name may be another project's.");
    else if (!finding->command && !asker->from_index)
        EXTEND(doctor, finding->fix,
               "%s is not from the public index, so check where %s is published.", asker->name,
               best->name);
    return finding;
}

/* Its code imports a module of its own that its RECORD does not list. */
static struct finding *explain_unshipped(struct doctor *doctor, const struct absence *absence,
                                         const struct distribution *owner)
{
    if (absence->kind != ABSENT_MODULE || absence->searched->count != 1 ||
        !absence->error->import || absence->error->outcome == OUTCOME_CAUGHT ||
        !arg_is(absence->error->import->args, KEY_VIA, via_names[VIA_STATEMENT]) ||
        names_starting(absence->searched->entries[0].names, FORMAT(doctor, "%s.", absence->tail)))
        return NULL;
    struct finding *finding = absence_report(doctor, absence, FINDING_NOT_FOUND, absence->whole);
    finding->message = FORMAT(doctor, "%s imports its own %s, but was built without it.",
                              owner->title, absence->whole);
    add_evidence_at(doctor, finding, FORMAT(doctor, "%s/RECORD", owner->info), 0,
                    "does not list it");
    finding->fix = "If it is your project, include that in its build: check the list of packages, "
                   "and that extensions compile. Otherwise install another release.";
    return finding;
}

static struct finding *explain_absence(struct doctor *doctor, const struct absence *absence)
{
    const struct distribution *asker = distribution_of(doctor, absence->span, absence->asker);
    if (!asker)
        return NULL;
    const struct distribution *provider = distribution_of_module(doctor, absence->holder);
    if (!provider)
        return absence->kind == ABSENT_MODULE ? explain_uninstalled(doctor, absence, asker) : NULL;
    if (provider == asker)
        return explain_unshipped(doctor, absence, asker);
    if (module_running(absence->span, absence->parent))
        return NULL;
    struct finding *finding = explain_other_source(doctor, absence, asker, provider);
    finding = finding ? finding : explain_unmet(doctor, absence, asker, provider);
    if (finding)
        return finding;
    finding = absence_report(doctor, absence, FINDING_VERSIONS, absence->parent);
    finding->message = FORMAT(doctor, "%s needs %s, which %s does not have.", asker->title,
                              absence->whole, provider->title);
    const struct requirement *wanted = requirement_on(asker, provider);
    EXTEND(doctor, finding->message, "%s",
           wanted ? FORMAT(doctor, "It requires %s, which that version meets.", wanted->text)
                  : FORMAT(doctor, "It sets no bounds on %s.", provider->name));
    finding->fix = FORMAT(doctor, "Upgrade %s, or install a version of %s that has the name.",
                          asker->name, provider->name);
    add_source_to_fix(doctor, finding, provider);
    return finding;
}

static const char *python_required(struct doctor *doctor, const struct import_error *error,
                                   const struct distribution *owner)
{
    const char *version = arg_text(process_of(error->root)->header, KEY_PYTHON);
    return version && owner && owner->other_python
               ? FORMAT(doctor, "%s requires Python %s, and this is %s.", owner->title,
                        owner->other_python, version)
               : NULL;
}

static bool is_python_2(const struct import_error *error)
{
    const struct known_name *known = error->raised ? NULL : known_name(error->name);
    if (known)
        return known->change == NAME_RENAMED && !error->missing;
    return error_is(error, "SyntaxError") && error->message &&
           strstr(error->message, "Missing parentheses in call to");
}

/* A module raised, and it had imported from a distribution whose version its own excludes. */
static bool explain_raised(struct doctor *doctor, const struct import_error *error,
                           const struct distribution *owner)
{
    for (size_t i = 0; owner && error->raised && i < doctor->import_count; i++) {
        const struct span *import = doctor->imports[i];
        if (import->module != error->raised)
            continue;
        const struct distribution *provider = distribution_of_module(
            doctor, find_module_span(doctor, process_of(import), import->name));
        const struct requirement *wanted = provider ? requirement_on(owner, provider) : NULL;
        if (!wanted || !wanted->is_unmet)
            continue;
        struct finding *finding = error_report(doctor, error, FINDING_VERSIONS, error->name);
        finding->message = FORMAT(
            doctor, "%s requires %s, but %s is installed. %s imported it, and then raised %s.",
            owner->title, wanted->text, provider->title, error->name,
            error->type ? error->type : "an exception");
        suggest_version(doctor, finding, provider, wanted);
        return true;
    }
    return false;
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    if (!error->broken || error->outcome == OUTCOME_CAUGHT)
        return false;
    const struct span *module = error->raised ? error->raised : error->root->module;
    const struct distribution *owner = distribution_of_module(doctor, module);
    const char *message = python_required(doctor, error, owner);
    if (!message && !(owner && is_python_2(error)))
        return explain_raised(doctor, error, owner);
    struct finding *finding = error_report(doctor, error, FINDING_VERSIONS, module->name);
    if (!message) {
        finding->message =
            FORMAT(doctor, "%s, of %s, was written for Python 2.", module->name, owner->title);
        finding->fix = FORMAT(doctor, "Install a release of %s for Python 3, or what replaced it.",
                              owner->name);
        return true;
    }
    finding->message = message;
    finding->fix = FORMAT(doctor,
                          "Use such a Python, or install %s again with this one, which picks a "
                          "version that supports it.",
                          owner->name);
    add_source_to_fix(doctor, finding, owner);
    finding->command = command_change_version(
        doctor, module, owner,
        FORMAT(doctor, "--force-reinstall %s", words_shell_quoted(doctor->arena, owner->name)));
    return true;
}

const struct diagnosis versions_diagnosis = {.explain = explain,
                                             .explain_absence = explain_absence};

/* Commands for pip and uv. Each keeps the source that a project came from. */
#include "analysis/doctor/installed/distributions.h"

static const char *command_for(struct doctor *doctor, const struct span *span,
                               const struct distribution *distribution, bool installs,
                               const char *arguments)
{
    struct invocation invocation = invocation_of(doctor, process_of(span));
    /* What --target put elsewhere is not where the installer would look. */
    if (!below_site_packages(distribution->info))
        return NULL;
    if (strcmp(distribution->installer, "uv") == 0)
        return FORMAT(doctor, "uv pip %s --python %s %s", installs ? "install" : "uninstall",
                      invocation.python, arguments);
    return strcmp(distribution->installer, "pip") == 0
               ? FORMAT(doctor, "%s -m pip %s %s", invocation.python,
                        installs ? "install" : "uninstall -y", arguments)
               : NULL;
}

const char *command_install(struct doctor *doctor, const struct span *span,
                            const struct distribution *distribution, const char *arguments)
{
    return command_for(doctor, span, distribution, true, arguments);
}

const char *command_uninstall(struct doctor *doctor, const struct span *span,
                              const struct distribution *distribution, const char *names)
{
    return command_for(doctor, span, distribution, false, names);
}

const char *command_change_version(struct doctor *doctor, const struct span *span,
                                   const struct distribution *distribution, const char *arguments)
{
    return distribution && distribution->from_index
               ? command_install(doctor, span, distribution, arguments)
               : NULL;
}

/* A folder stays absolute, since an installer takes a bare word for the name of a project. */
static const char *source_argument(struct doctor *doctor, const struct distribution *distribution,
                                   const char *extra)
{
    const char *argument =
        extra ? FORMAT(doctor, "%s[%s]", distribution->reinstall, extra) : distribution->reinstall;
    return FORMAT(doctor, "%s%s", distribution->editable ? "-e " : "",
                  words_shell_quoted(doctor->arena, argument));
}

const char *command_reinstall(struct doctor *doctor, const struct span *span,
                              const struct distribution *distribution)
{
    if (!distribution || !distribution->reinstall)
        return NULL;
    return command_install(doctor, span, distribution,
                           FORMAT(doctor, "--force-reinstall --no-deps %s",
                                  source_argument(doctor, distribution, NULL)));
}

const char *command_add_requirement(struct doctor *doctor, const struct span *span,
                                    const struct distribution *asker,
                                    const struct requirement *requirement)
{
    /* A project's own settings, such as [tool.uv.sources], may say where its requirements are. */
    if (!requirement->is_direct && asker->folder && asker->reinstall)
        return command_install(doctor, span, asker,
                               source_argument(doctor, asker, requirement->extra));
    /* What a private project requires by name may well be private too. */
    if (!requirement->argument || !(requirement->is_direct || asker->from_index))
        return NULL;
    return command_install(doctor, span, asker,
                           words_shell_quoted(doctor->arena, requirement->argument));
}

void add_source_to_fix(struct doctor *doctor, struct finding *finding,
                       const struct distribution *distribution)
{
    if (distribution->source)
        EXTEND(doctor, finding->fix, "%s came from %s, and not from an index.", distribution->name,
               distribution->source);
    else if (!distribution->from_index)
        EXTEND(doctor, finding->fix,
               "%s is not from the public index, so use the source that it came from.",
               distribution->name);
}

/* What installers recorded in each .dist-info or .egg-info on sys.path. _source reads it, which is
 * slow: ask only about something that has gone wrong. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_DISTRIBUTIONS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_DISTRIBUTIONS_H

#include "analysis/doctor/diagnosis.h"

/* One whose markers hold for the traced Python. */
struct requirement {
    const char *name;
    const char *text;     /* "numpy>=1.2,<2" or "name @ URL", without credentials */
    const char *argument; /* the same for an installer; NULL if that cannot be shown or is gone */
    const char *extra;    /* that it is for, if nothing installed asks for that extra; or NULL */
    bool is_direct;       /* some distribution gives a URL for it */
    bool is_unmet;        /* it is not installed, or that version is excluded */
};

struct declared_entry_point {
    const char *group, *name, *value, *module;
};

/* A row of RECORD. */
struct installed_file {
    const char *path; /* from the distribution's root */
    const char *hash; /* or "" */
    int64_t size;     /* or -1 */
};

struct distribution {
    const char *name, *version;
    const char *title;        /* "pandas 2.2.1" */
    const char *root, *info;  /* the path entry, and its own folder in that */
    const char *installer;    /* "pip", "uv", another's name, or "" */
    const char *other_python; /* its Requires-Python, if that excludes the traced one; or NULL */

    /* Where it came from. Each text may be NULL. */
    bool from_index;       /* so that its name will fetch it again */
    const char *source;    /* the URL or folder, to show */
    const char *folder;    /* the source, if it is a project's folder */
    const char *reinstall; /* the installer's argument for this very version */
    bool editable;

    const struct string_list *top_level;
    struct requirement *requirements;
    struct declared_entry_point *entry_points;
    struct installed_file *files;
    size_t requirement_count, entry_point_count, file_count;
};

struct distributions {
    struct distribution *items; /* in the order of sys.path */
    size_t count;
};

const struct distributions *distributions_at(struct doctor *doctor, const struct span *span);

/* Whether two names are one project's, whatever their case and punctuation. */
bool is_same_project(const char *left, const char *right);

/* The first of that name, and the first whose RECORD lists an absolute path. Either may be NULL. */
const struct distribution *distribution_named(struct doctor *doctor, const struct span *span,
                                              const char *name);
const struct distribution *distribution_of(struct doctor *doctor, const struct span *span,
                                           const char *file);

/* The one that holds a `module`, which may be NULL. */
const struct distribution *distribution_of_module(struct doctor *doctor, const struct span *module);

/* The first that declares an entry point in the module of that name, or NULL. */
const struct distribution *distribution_declaring(struct doctor *doctor, const struct span *span,
                                                  const char *module,
                                                  const struct declared_entry_point **entry_point);

/* The first row that is the absolute `file`, or for a folder that is inside it; or NULL. */
const struct installed_file *record_entry(const struct distribution *distribution,
                                          const char *file);

/* What binds the asker to the provider, an unmet requirement first; or NULL. */
const struct requirement *requirement_on(const struct distribution *asker,
                                         const struct distribution *provider);

/* Commands for the installer that put it there; NULL unless that was pip or uv and would serve. */
const char *command_install(struct doctor *doctor, const struct span *span,
                            const struct distribution *distribution, const char *arguments);
const char *command_uninstall(struct doctor *doctor, const struct span *span,
                              const struct distribution *distribution, const char *names);

/* Fetches another version of it by name. NULL too unless it came from an index: the name of any
 * other project may be a stranger's there. */
const char *command_change_version(struct doctor *doctor, const struct span *span,
                                   const struct distribution *distribution, const char *arguments);

/* Installs the same version again, from where it came. NULL too for NULL. */
const char *command_reinstall(struct doctor *doctor, const struct span *span,
                              const struct distribution *distribution);

/* Installs what the asker requires and lacks, from where the asker would get it. */
const char *command_add_requirement(struct doctor *doctor, const struct span *span,
                                    const struct distribution *asker,
                                    const struct requirement *requirement);

/* Adds to the fix where a distribution came from, unless that was an index. */
void add_source_to_fix(struct doctor *doctor, struct finding *finding,
                       const struct distribution *distribution);

#endif

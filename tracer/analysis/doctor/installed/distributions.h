/* What installers recorded: each .dist-info or .egg-info on sys.path. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_DISTRIBUTIONS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_DISTRIBUTIONS_H

#include "analysis/doctor/diagnosis.h"

struct distribution {
    const char *name, *version;
    const char *title;       /* "pandas 2.2.1" */
    const char *root, *info; /* the path entry, and its own folder in that */
    const struct string_list *metadata;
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

/* The lines of one of its files, such as RECORD. Empty if there is none. */
const struct string_list *
distribution_file(struct doctor *doctor, const struct distribution *distribution, const char *name);

/* What follows the first path in RECORD that is `file`, or for a folder that is inside it; or NULL.
 * For a file that is ",hash,size". */
const char *record_entry(struct doctor *doctor, const struct distribution *distribution,
                         const char *file);

/* The size in such an entry, or -1. */
int64_t record_size(const char *entry);

/* Commands for the installer that put it there; NULL unless that was pip or uv and would serve. */
const char *command_install(struct doctor *doctor, const struct span *span,
                            const struct distribution *distribution, const char *arguments);
const char *command_uninstall(struct doctor *doctor, const struct span *span,
                              const struct distribution *distribution, const char *names);

/* Installs the same version again. NULL too for NULL, and for one that came from a URL or folder.
 */
const char *command_reinstall(struct doctor *doctor, const struct span *span,
                              const struct distribution *distribution);

/* A Requires-Dist line. */
struct requirement {
    const char *name;
    const char *specifier; /* ">=1.2,<2", or "" */
    const char *extra;     /* that it is for, or NULL */
    bool conditional;      /* on the platform or on Python's version */
};

/* Steps `*line`, which starts at 0, through them. */
bool next_requirement(struct doctor *doctor, const struct distribution *distribution, size_t *line,
                      struct requirement *requirement);

/* The value of a header in its metadata, such as "Requires-Python:"; or NULL. */
const char *metadata_field(const struct string_list *metadata, const char *header);

/* True only if the release numbers settle it: pre-releases and local versions count as their
 * release. */
bool version_is_excluded(const char *version, const char *specifier);

#endif

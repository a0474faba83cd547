/* Where modules are, or could be, in the file system. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_MODULE_FILES_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_MODULE_FILES_H

#include "analysis/doctor/doctor.h"
#include "base/near_names.h"

struct search_path {
    size_t count;
    struct path_entry {
        const char *folder;              /* absolute */
        const struct string_list *names; /* NULL if it cannot be listed */
    } entries[];
};

/* sys.path when the span began; empty if the trace does not say. */
const struct search_path *search_path_at(struct doctor *doctor, const struct span *span);

/* The folders of a package that ran in the span's process; empty for any other name. */
const struct search_path *package_path(struct doctor *doctor, const struct span *span,
                                       const char *package);

/* The absolute file of __main__ in the span's process, or NULL. */
const char *main_file(struct doctor *doctor, const struct span *span);

/* Its index there, or `count` if it is absent. */
size_t search_path_index(const struct search_path *path, const char *folder);

/* Against the working directory when the span began. NULL for NULL and for "<string>". */
const char *absolute_at(struct doctor *doctor, const struct span *span, const char *path);

/* The same with the links in its folder resolved, so that one file has one spelling. A link to the
 * file itself is kept: stores that share equal files make those. */
const char *canonical_path(struct doctor *doctor, const struct span *span, const char *file);

const struct string_list *names_in(struct doctor *doctor, const char *folder);

/* The first of the sorted names that starts with `prefix`, or NULL. */
const char *names_starting(const struct string_list *names, const char *prefix);

bool folder_has(struct doctor *doctor, const char *folder, const char *name);

/* The file that would supply a dotted name if `folder` were on sys.path, or the folder of a
 * namespace package that holds Python files. NULL if there is none. */
const char *module_file_in(struct doctor *doctor, const char *folder, const char *name);

/* Offers the name of each module and package in the folder. */
void offer_modules_in(struct doctor *doctor, struct near_names *near, const char *folder);

/* The .pyc file that a `module` read or tried to, or NULL. */
const char *cache_of(struct doctor *doctor, const struct span *module);

/* The path entry above a `module`, going by its file and its name; "/" if it has no file. */
const char *module_root(struct doctor *doctor, const struct span *module);

/* As origin_owner, but what `pip install --target` put in a folder is installed too. */
enum owner owner_on_disk(struct doctor *doctor, const struct span *module);

/* The folder above the outermost package around `folder`, which is taken to be a package. */
const char *package_root(struct doctor *doctor, const struct span *span, const char *folder);

#endif

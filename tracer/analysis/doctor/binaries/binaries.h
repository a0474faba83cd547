/* What the diagnoses of shared libraries have in common. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_BINARIES_BINARIES_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_BINARIES_BINARIES_H

#include "analysis/doctor/installed/distributions.h"

/* What the dynamic linker said of an extension, or of a library that a module opened by ctypes. */
struct link_error {
    const struct import_error *error;
    const char *extension; /* its file, or NULL */
    const char *subject;   /* the library that the message starts with: a path or a bare name */
    const char *detail;    /* what follows `words` */
};

/* False unless the error has a message of the form "SUBJECT: words...". */
bool link_error_of(struct doctor *doctor, const struct import_error *error, const char *words,
                   struct link_error *link);

/* Starts a finding on the module. Finish it with mark_if_swallowed. */
struct finding *link_error_report(struct doctor *doctor, const struct link_error *link,
                                  enum finding_kind kind);

/* Empty if the file cannot be read. */
const struct string_list *library_table(struct doctor *doctor, const char *file,
                                        enum path_query query);

struct library {
    const char *name; /* as it is asked for: libssl.so.3 */
    const char *file; /* on the run path of what asks for it, or NULL if it is the system's */
};

/* All that a library needs, and that those on its run path need in turn. */
struct library *libraries_needed(struct doctor *doctor, const char *file, size_t *count);

/* "x86_64" for an ELF file; NULL for another, or for a machine without a name here. */
const char *elf_machine(const struct file_head *head);

/* That of the span's interpreter, or NULL. */
const char *python_machine(struct doctor *doctor, const struct span *span);

/* "pandas 2.2.1", or else the top-level name of the `module`. */
const char *project_words(struct doctor *doctor, const struct span *module);

/* Runs the span's program with the library loaded from the start. */
const char *command_preloading(struct doctor *doctor, const struct span *span, const char *library);

/* Advice to get the build for this Python; `owner` may be NULL. */
void suggest_own_build(struct doctor *doctor, struct finding *finding,
                       const struct distribution *owner);

#endif

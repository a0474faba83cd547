/* A library that is older than the one an extension was built against: GLIBC_2.38 not found. */
#include "analysis/doctor/binaries/binaries.h"

/* The highest version of the same family that the library defines, or NULL. */
static const char *newest_in(struct doctor *doctor, const char *library, const char *wanted)
{
    const struct string_list *versions = library_table(doctor, library, QUERY_VERSIONS);
    const char *family = text_before(doctor->arena, wanted, "0123456789"), *newest = NULL;
    for (size_t i = 0; i < versions->count; i++) {
        const char *number = text_after(versions->items[i], family);
        if (number && *number >= '0' && *number <= '9' &&
            (!newest || strverscmp(versions->items[i], newest) > 0))
            newest = versions->items[i];
    }
    return newest;
}

/* The system's copy, if it has the version: conda's libstdc++ is often the older one. */
static const char *newer_copy(struct doctor *doctor, const struct link_error *link,
                              const char *wanted)
{
    const char *machine = python_machine(doctor, link->error->root),
               *name = basename(link->subject);
    const char *const files[] = {
        FORMAT(doctor, "/usr/lib/%s-linux-gnu/%s", machine ? machine : "", name),
        FORMAT(doctor, "/usr/lib64/%s", name),
        path_from(doctor->arena,
                  arg_text_or(process_of(link->error->root)->header, KEY_EXECUTABLE, "/"),
                  FORMAT(doctor, "../../lib/%s", name))};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (string_list_has(library_table(doctor, files[i], QUERY_VERSIONS), wanted))
            return files[i];
    return NULL;
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    struct link_error link;
    if (!link_error_of(doctor, error, "version `", &link))
        return false;
    const char *wanted = text_before(doctor->arena, link.detail, "'");
    const char *newest = newest_in(doctor, link.subject, wanted);
    const char *project = project_words(doctor, error->raised);
    bool is_glibc = text_after(wanted, "GLIBC_");
    const char *newer = is_glibc ? NULL : newer_copy(doctor, &link, wanted);
    struct finding *finding = link_error_report(doctor, &link, FINDING_OLD_LIBRARY);
    finding->message =
        FORMAT(doctor, "%s was built against a %s that has %s, but %s %s.", error->name,
               basename(link.subject), wanted, link.subject,
               newest ? FORMAT(doctor, "goes up to %s", newest) : "does not have it");
    if (newer) {
        struct invocation invocation = invocation_of(doctor, process_of(error->root));
        invocation.prefix = FORMAT(doctor, "%sLD_PRELOAD=%s ", invocation.prefix,
                                   words_shell_quoted(doctor->arena, newer));
        finding->fix = FORMAT(doctor, "Upgrade that copy, or load %s first, which has it.", newer);
        finding->command = invocation_command(doctor, &invocation);
    } else {
        finding->fix =
            FORMAT(doctor, "Build %s on this system, or install a build for it. %s", project,
                   is_glibc ? "Or move to a newer system: glibc cannot be upgraded alone."
                            : "Or upgrade that library.");
    }
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

const struct diagnosis old_library_diagnosis = {.explain = explain};

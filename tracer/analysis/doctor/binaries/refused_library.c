/* A library that is sound, but that this process or system will not load. */
#include "analysis/doctor/binaries/binaries.h"

static const struct {
    const char *words, *reason, *fix;
    bool preload;
} refusals[] = {
    {"cannot allocate memory in static TLS block",
     "needs thread-local space of the kind that is set aside when a process starts, and too little "
     "is left",
     "Load it as the process starts.", true},
    {"cannot enable executable stack",
     "asks for an executable stack, which glibc 2.41 and some security policies refuse",
     "Install a newer build, or clear the flag with `patchelf --clear-execstack`.", false},
    {"failed to map segment from shared object", "could not be mapped into memory",
     "Check that its file system is not mounted noexec, and that no limit on memory is reached.",
     false},
    {"wrong ELF class: ELFCLASS32", "is a 32-bit library, and no 64-bit one was found",
     "Install its 64-bit build, or put the folder that holds it in LD_LIBRARY_PATH.", false},
    {"cannot open shared object file: Permission denied", "cannot be read by this user",
     "Give the user that runs the program permission to read it.", false},
};

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    struct link_error link;
    size_t i = 0;
    while (i < COUNT_OF(refusals) && !link_error_of(doctor, error, refusals[i].words, &link))
        i++;
    if (i == COUNT_OF(refusals))
        return false;
    struct finding *finding = link_error_report(doctor, &link, FINDING_REFUSED_LIBRARY);
    finding->message =
        FORMAT(doctor, "%s %s.", short_path(error->root, link.subject), refusals[i].reason);
    finding->fix = refusals[i].fix;
    if (refusals[i].preload)
        finding->command = command_preloading(doctor, error->root, link.subject);
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

const struct diagnosis refused_library_diagnosis = {.explain = explain};

/* An extension whose file name is for another Python, machine or system, so it is passed over. */
#include "analysis/doctor/binaries/binaries.h"

/* "Python 3.9 on aarch64 Linux" for ".cpython-39-aarch64-linux-gnu.so"; NULL for other suffixes. */
static const char *target_of(struct doctor *doctor, const char *suffix)
{
    const char *kind = name_tail(suffix), *tag = text_after(suffix, ".cpython-3");
    if (strcmp(kind, "pyd") == 0)
        return "Windows";
    if (strcmp(kind, "dylib") == 0)
        return "macOS";
    if (strcmp(kind, "so") != 0)
        return NULL;
    if (!tag)
        return text_after(suffix, ".pypy") ? "PyPy" : NULL;
    size_t digits = strspn(tag, "0123456789"), flags = strcspn(tag + digits, "-.");
    const char *python = FORMAT(doctor, "%sPython 3.%.*s",
                                memchr(tag + digits, 't', flags)   ? "free-threaded "
                                : memchr(tag + digits, 'd', flags) ? "a debug build of "
                                                                   : "",
                                (int)digits, tag);
    const char *platform = text_after(tag + digits + flags, "-");
    if (!platform)
        return python;
    if (text_after(platform, "darwin"))
        return FORMAT(doctor, "%s on macOS", python);
    return FORMAT(doctor, "%s on %s%s", python, text_before(doctor->arena, platform, "-."),
                  strstr(platform, "-musl")    ? " Linux with musl"
                  : strstr(platform, "-linux") ? " Linux with glibc"
                                               : "");
}

/* The same for this Python, which names its own build settings after its platform. */
static const char *own_target(struct doctor *doctor, const struct span *span)
{
    const struct process *process = process_of(span);
    const char *settings = names_starting(
        names_in(doctor, arg_text_or(process->header, KEY_STDLIB, "")), "_sysconfigdata_");
    const char *platform = settings ? strstr(settings, "-linux-") : NULL;
    const char *machine = python_machine(doctor, span);
    return target_of(doctor, FORMAT(doctor, ".cpython-3%ld%s%s%s%s.so", python_minor(process),
                                    arg_flag(process->header, KEY_FREE_THREADED) ? "t" : "",
                                    machine ? "-" : "", machine ? machine : "",
                                    machine && platform ? platform : ""));
}

static struct finding *explain_in(struct doctor *doctor, const struct absence *absence,
                                  struct path_entry entry)
{
    const char *stem = FORMAT(doctor, "%s.", absence->tail), *file = NULL, *target = NULL;
    if (!names_starting(entry.names, stem))
        return NULL;
    const char *own = own_target(doctor, absence->span);
    for (size_t i = 0; i < entry.names->count; i++) {
        const char *rest = text_after(entry.names->items[i], stem);
        const char *other = rest ? target_of(doctor, rest - 1) : NULL;
        if ((other && text_after(other, own)) ||
            (rest && TEXT_IS_ONE_OF(rest, "py", "so", "abi3.so")))
            return NULL;
        if (other && !file) {
            file = path_from(doctor->arena, entry.folder, entry.names->items[i]);
            target = other;
        }
    }
    if (!file)
        return NULL;
    struct finding *finding =
        absence_report(doctor, absence, FINDING_FOREIGN_EXTENSION, absence->whole);
    finding->message =
        FORMAT(doctor, "%s is there, but was built for %s. This is %s, which passes it over.",
               short_path(absence->span, file), target, own);
    const struct distribution *owner = distribution_of(doctor, absence->span, file);
    suggest_own_build(doctor, finding,
                      owner ? owner : distribution_of_module(doctor, absence->holder));
    return finding;
}

static struct finding *explain(struct doctor *doctor, const struct absence *absence)
{
    struct finding *finding = NULL;
    for (size_t i = 0;
         !finding && absence->kind != ABSENT_ATTRIBUTE && i < absence->searched->count; i++)
        finding = explain_in(doctor, absence, absence->searched->entries[i]);
    return finding;
}

const struct diagnosis foreign_extension_diagnosis = {.explain_absence = explain};
